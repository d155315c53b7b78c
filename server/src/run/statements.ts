import { RowsSql, type When } from "../compile/rows-sql";
import { kindOf } from "../measures";
import type { Statement } from "../measures/kind";
import type { Rule } from "../language/model/types";
import { scanAlone } from "../plan/scans";
import type { Catalog } from "../language/sql/catalog";
import type { MappedText } from "../base/text/mapped";

export interface RuleStatement {
  readonly purpose: Statement["purpose"];
  readonly sql: MappedText;
}

/**
 * A valid rule's SQL, as it would run if the rule were alone. Needs no engine, so a cached catalog will do.
 * Throws a located `UserError` for a name that the catalog lacks, or an argument that a macro refuses.
 */
export function statementsOf(rule: Rule, catalog: Catalog, when: When): RuleStatement[] {
  return kindOf(rule.measure!)
    .statements(rule.measure!, new RowsSql(rule, catalog, when), rule)
    .map((statement) => ({
      purpose: statement.purpose,
      sql: "scan" in statement ? scanAlone(statement.scan).sql : statement.query,
    }));
}
