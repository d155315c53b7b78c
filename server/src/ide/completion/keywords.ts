import type { Item } from "./items";

const OPERANDS = "NOT, NULL, TRUE, FALSE, CASE WHEN, EXISTS, CAST, DISTINCT, IN, LIKE, BETWEEN, INTERVAL, CURRENT_DATE";
const OPERATORS = "AND, OR, IS NULL, IS NOT NULL, IN, NOT IN, BETWEEN, LIKE, NOT LIKE, WHEN, THEN, ELSE, END";
const AFTER_ORDER = "LIMIT, UNION, UNION ALL, EXCEPT, INTERSECT";
const AFTER_WHERE = `GROUP BY, HAVING, ORDER BY, ${AFTER_ORDER}`;
const AFTER_FROM = `WHERE, JOIN, LEFT JOIN, CROSS JOIN, ${AFTER_WHERE}`;

/** By what comes before the cursor. A clause's name stands for the end of an operand in that clause. */
const KEYWORDS = {
  start: "SELECT, WITH",
  operand: OPERANDS,
  parenthesis: `SELECT, ${OPERANDS}, PARTITION BY, ORDER BY`,
  operator: OPERATORS,
  is: "NULL, NOT NULL, TRUE, FALSE",
  by: "BY",
  join: "JOIN, OUTER JOIN",
  select: `FROM, AS, ${OPERATORS}, OVER`,
  from: `ON, USING, AS, ${AFTER_FROM}`,
  on: `${OPERATORS}, ${AFTER_FROM}`,
  using: AFTER_FROM,
  where: `${OPERATORS}, ${AFTER_WHERE}`,
  group: `HAVING, ORDER BY, ${AFTER_ORDER}`,
  having: `${OPERATORS}, ORDER BY, ${AFTER_ORDER}`,
  order: `ASC, DESC, ${AFTER_ORDER}`,
  nothing: undefined,
};

export type KeywordPlace = keyof typeof KEYWORDS;

export function keywordItems(place: KeywordPlace): Item[] {
  return (KEYWORDS[place]?.split(", ") ?? []).map((label) => ({ label, kind: "keyword" }));
}
