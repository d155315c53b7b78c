import { hasFailedRows } from "../../model/judging";
import { CHECKS, type Key, METHODS } from "../../model/keys";
import type { Rule } from "../../model/types";
import { writeName } from "../../model/values";
import { type Column, isNumeric, isTemporal } from "../../sql/catalog";
import { sameName } from "../../sql/scopes/resolve";
import type { Block } from "../../syntax/tree";
import { type FileContext, rulesAt } from "../context";
import { CHECK_HELP } from "../help";
import { type Place, type RawValue, settingNamed } from "../place";
import { Schema } from "../schema";
import { queryOf, suggestedObjects } from "../suggested-objects";
import { boundVariables } from "../variables";
import {
  bestMatches,
  columnItem,
  type Completions,
  type Item,
  MOST_TABLES,
  nameSpan,
  spanAround,
  tableItem,
  valueItems,
} from "./items";
import { checkOf } from "./keys";
import { metricNames } from "./python";
import { columnItems, settingTables } from "./names";

const SUGGESTED = "in the query";

/** The values of every key that holds neither SQL nor a call. */
export async function completeValue(
  context: FileContext,
  place: Place,
  key: Key,
  value: RawValue,
): Promise<Completions | undefined> {
  const { project, tree } = context;
  const { offset, path } = place;
  const block = path.at(-1)!;
  const span = nameSpan(tree.text, value.start, offset);
  const typed = tree.text.slice(span.start, offset);
  const earlier = tree.text.slice(value.start, span.start);
  const whole = {
    start: offset - tree.text.slice(value.start, offset).trimStart().length,
    end: spanAround(tree.text, offset, /\S/).end,
  };
  const schema = Schema.at(context, path);
  const some = (names: readonly string[], at = span): Completions => {
    const best = bestMatches(
      [...new Set(names)].map((name) => ({ name })),
      tree.text.slice(at.start, offset),
    );
    return { span: at, items: valueItems(best.map(({ name }) => name)), isCut: names.length > MOST_TABLES };
  };
  const suggested = async (): ReturnType<typeof suggestedObjects> => {
    const query = queryOf(block);
    return query ? suggestedObjects(query, schema) : [];
  };

  switch (key.type) {
    case "keyword":
    case "keywords":
    case "boolean":
      return { span, items: keywordItems(key, block) };
    case "threshold":
      return { span: whole, items: valueItems(thresholdsFor(key, block, rulesAt(context, path)[0])) };
    case "connection":
      return {
        span,
        items: [...project.connections.values()].map(({ name, type }) => ({
          label: name,
          kind: "value",
          detail: type,
        })),
      };
    case "dataset":
      return some(
        project.datasets.filter((each) => !each.standalone && each.block !== path[0]).map(({ name }) => name),
      );
    case "timezone":
      return { span: whole, items: valueItems(["UTC", ...Intl.supportedValuesOf("timeZone")]) };
    case "table": {
      const all = settingTables(schema, earlier, typed, span);
      const first = earlier.endsWith(".") ? [] : (await suggested()).filter(({ column }) => !column);
      const items = first.map(({ table }) => ({ ...tableItem(table, schema.settingName(table)), origin: SUGGESTED }));
      return { ...all, items: withFirst(items, all.items) };
    }
    case "column":
    case "columns": {
      const table = schema.own;
      const objects = key.name === "column" ? await suggested() : [];
      const first = objects.flatMap(({ column, table: home }) =>
        column && (!table || home === table) ? columnItem(column, writeName(column.name), SUGGESTED) : [],
      );
      const bound = boundVariables(context, path).filter(
        ({ type }) => type.startsWith("column") && block.kind === "template",
      );
      const isKey = (column: Column): boolean => table!.primaryKey.some((name) => sameName(name, column.name));
      const suits = {
        key: isKey,
        age: ({ kind }: Column) => isTemporal(kind),
        outliers: ({ kind }: Column) => isNumeric(kind),
      }[key.name];
      const variables = valueItems(
        bound.map(({ name }) => `\${${name}}`),
        "variable",
      );
      return { span, items: [...variables, ...withFirst(first, columnItems(table, earlier, suits))] };
    }
    case "globs": {
      const ids =
        key.name === "rules" ? project.datasets.flatMap((each) => [each.name, ...each.rules.map(({ id }) => id)]) : [];
      return some(key.values ?? ids, spanAround(tree.text, offset, /[^\s,:[\]]/));
    }
    case "list":
      return key.name === "types"
        ? { span, items: valueItems([...CHECKS, ...project.templates.keys()]) }
        : some(metricNames(context, path));
    case "text":
      return key.name === "owner" || key.name === "library"
        ? some(
            project.datasets
              .flatMap((each) => [each, ...each.rules])
              .flatMap((each) => (each.block === block ? [] : (each[key.name as "owner"] ?? []))),
            whole,
          )
        : key.name === "schema"
          ? some(schemasOf(context, block))
          : undefined;
    default:
      return undefined;
  }
}

function schemasOf({ project, knowledge }: FileContext, block: Block): readonly string[] {
  const connection = project.connections.get(block.name?.text ?? "");
  return connection ? new Schema(project, knowledge, connection).schemaNames : [];
}

function withFirst(first: readonly Item[], rest: readonly Item[]): Item[] {
  return [...first, ...rest.filter(({ insert }) => !first.some((item) => item.insert === insert))];
}

function keywordItems(key: Key, block: Block): Item[] {
  const other = (name: string): string | undefined =>
    settingNamed(block, name) && checkOf({ ...block, settings: [settingNamed(block, name)!] });
  if (key.name === "verify") {
    const methods = METHODS.filter(({ check }) => check === (other("check") ?? check));
    return methods.map(({ name, check, help }) => ({ label: name, kind: "value", origin: check, documentation: help }));
  }
  const values = key.name === "check" && other("verify") ? [other("verify")!] : (key.values ?? ["true", "false"]);
  return values.map((label) => ({
    label,
    kind: "value",
    origin: label === key.default ? "default" : undefined,
    documentation: key.name === "check" ? CHECK_HELP[label] : undefined,
  }));
}

/** Examples of the forms that this rule's method and measure take. */
function thresholdsFor(key: Key, block: Block, rule: Rule | undefined): string[] {
  if (key.name === "confidence") return ["< 10", "< 25", "< 50"];
  const verify = settingNamed(block, "verify")?.value.text.toLowerCase() ?? rule?.judging.verify;
  const form = METHODS.find(({ name }) => name === verify)?.thresholds ?? "any";
  if (form === "none") return [];
  if (form === "deviations") return ["> 2", "> 3"];
  if (form === "percent" || checkOf(block) === "fluctuation") return ["> 10%", "> 25%", "> 50%"];
  const { measure } = rule ?? {};
  if (measure?.kind === "age") return ["> 1h", "> 24h", "> 7d"];
  if (measure && !hasFailedRows(measure)) return ["> 100", "< 1", "= 0", "!= 0", "outside 10..20", "between 10..20"];
  return measure?.kind === "failed_rows" && !measure.tested ? ["> 0", "> 10"] : ["> 0", "> 10", "> 1%", "> 5%"];
}
