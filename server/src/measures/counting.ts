import { UserError } from "../base/errors";
import { mapped, type MappedText } from "../base/text/mapped";
import { countWhere } from "../compile/conditions";
import type { Dialect } from "../dialects";
import { closingParenthesis, codeTokens, isSymbol, isWord, splitAtCommas } from "../language/sql/tokens";

/** The aggregates that count a predicate's rows, and how to read their values. */
export interface Counting {
  readonly aggregates: readonly MappedText[];
  read(...values: bigint[]): { tested: bigint; falseRows: bigint; unknown: bigint };
}

const EVERY_ROW = mapped`count(*)`;

/** Chooses the form that costs the engine least. */
export function counting(predicate: MappedText, failsWhen: boolean, dialect: Dialect): Counting {
  const test = mapped`(${predicate})`;
  const failure = failsWhen ? undefined : failureIfNeverNull(predicate, dialect);
  if (failure) {
    return {
      aggregates: [EVERY_ROW, countTrue(failure, dialect)],
      read: (tested, falseRows) => ({ tested, falseRows, unknown: 0n }),
    };
  }
  if (dialect.hasCountIf) {
    // An argument that two aggregates share is worked out once.
    return {
      aggregates: [EVERY_ROW, mapped`count(NOT ${test})`, mapped`count_if(NOT ${test})`],
      read: (tested, known, untrue) => ({
        tested,
        falseRows: failsWhen ? known - untrue : untrue,
        unknown: tested - known,
      }),
    };
  }
  const weight = dialect.unknownRowWeight;
  if (weight) return weighted(test, failsWhen, weight);
  return {
    aggregates: [
      EVERY_ROW,
      countWhere(mapped`${test} IS NULL`, dialect),
      countWhere(failsWhen ? test : mapped`NOT ${test}`, dialect),
    ],
    read: (tested, unknown, falseRows) => ({ tested, falseRows, unknown }),
  };
}

/** On an engine with `count_if`, it is NULL over no rows. */
export function countTrue(condition: MappedText, dialect: Dialect): MappedText {
  return dialect.hasCountIf ? mapped`count_if(${condition})` : countWhere(condition, dialect);
}

function weighted(test: MappedText, failsWhen: boolean, weight: bigint): Counting {
  const notPassed = mapped`${test} IS NOT ${failsWhen ? "FALSE" : "TRUE"}`;
  return {
    aggregates: [
      EVERY_ROW,
      mapped`sum(CASE WHEN ${test} IS NULL THEN ${String(weight)} ELSE 1 END) FILTER (WHERE ${notPassed})`,
    ],
    read(tested, sum) {
      if (tested >= weight)
        throw new UserError("limit", "There are too many rows to count. Narrow them with a partition.");
      return { tested, falseRows: sum % weight, unknown: sum / weight };
    },
  };
}

/** For `"name" IS NOT NULL` and `coalesce(condition, TRUE)`, as the commonest templates read: where they are false. */
function failureIfNeverNull(predicate: MappedText, { name }: Dialect): MappedText | undefined {
  const tokens = codeTokens(predicate.text, name);
  const [first, second, third, fourth, more] = tokens;
  if (first?.kind === "quoted" && isWord(second, "is") && isWord(third, "not") && isWord(fourth, "null") && !more) {
    return mapped`NOT (${predicate})`;
  }
  if (!isWord(first, "coalesce") || !isSymbol(second, "(") || closingParenthesis(tokens, 1) !== tokens.length - 1)
    return undefined;
  const [condition, fallback, ...others] = splitAtCommas(tokens.slice(2, -1));
  if (!condition?.length || fallback?.length !== 1 || !isWord(fallback[0], "true") || others.length > 0)
    return undefined;
  return mapped`NOT (${predicate.slice(condition[0]!.start, condition.at(-1)!.end)})`;
}
