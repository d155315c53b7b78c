import { UserError } from "../../../base/errors";
import { startsQuery, statementTokens } from "../../../language/model/sql";
import type { Dataset, FilePolicy, Project, Template } from "../../../language/model/types";
import { writeName } from "../../../language/model/values";
import { readsDate, usesVariable } from "../../../language/sql/variables";
import { blockName } from "../../../language/syntax/names";
import { settingNamed } from "../../../language/syntax/tree";
import type { SettingDraft } from "../../../language/syntax/write";
import { namePartsIn } from "../../calls";
import { suggestedObjects } from "../../suggested-objects";
import { appendBlocks, appendMembers, memberNames } from "../blocks";
import { treeOf } from "../change";
import { filesMatching, projectBlockOf, ruleFilePath, TEMPLATES_FOLDER } from "../paths";
import { fileDatasets, FILES, ruleFileFor, Source, sourceNames } from "../sources";
import { measuresValue } from "../template-traits";
import { askArguments, askTemplateJudging, columnChoices, tableChoices, UNCHOSEN } from "./arguments";
import { type Choice, choicesOf, type Filled, Form, type FormContext, type FormValues } from "./form";
import { askJudging, askSql, helpOf } from "./parts";

const PREDEFINED = { value: "predefined", label: "Predefined: a template" };
const CUSTOM = { value: "custom", label: "Custom SQL" };

/** What the rule checks. */
interface Subject {
  readonly table: string;
  readonly settings: readonly SettingDraft[];
  readonly likelyName: string;
  readonly hasFailedRows: boolean;
  /** A query that names its tables itself, and so would ignore a dataset's partition. */
  readonly isFreeQuery?: boolean;
}

export async function ruleForm(context: FormContext, values: FormValues): Promise<Filled> {
  const { project } = context;
  const form = new Form("New rule", "Add Rule", values);
  const sources = sourceNames(project).map((value) => ({ value, label: value || "Files" }));
  if (sources.length === 0)
    throw new UserError("not-found", "There is no source yet. Add a connection, or use Suggest Rules on a data file.");
  const source = new Source(project, context.knowledge, form.choice("source", "Source", sources));
  const allows = source.schema.connection?.allowsCustomRules ?? project.allowsCustomRules;
  const mayBeCustom = customHomes(project, source, "rule").some(allows);
  const help = mayBeCustom ? undefined : "custom_rules allows only templates on this source.";
  const isCustom =
    form.choice("kind", "Kind", mayBeCustom ? [PREDEFINED, CUSTOM] : [PREDEFINED], { help }) === CUSTOM.value;
  const check = isCustom ? await askCustom(form, source) : askPredefined(form, project, source);

  const policy: FilePolicy = isCustom ? allows : () => true;
  const existing = source.datasetOf(check.table);
  const suits = ({ location, partition }: Dataset): boolean =>
    policy(location.file) && !(check.isFreeQuery && partition);
  const dataset = existing && (source.name === FILES || suits(existing)) ? existing : undefined;
  const standsAlone = !dataset && isCustom;
  const savesAnyway = /^true\b/i.test(settingNamed(dataset?.block, "save_failed_rows")?.value.text ?? "");
  const saves = check.hasFailedRows
    ? form.check("save", "Save failed rows", savesAnyway, helpOf("save_failed_rows"))
    : savesAnyway;
  const isTaken = (name: string): unknown =>
    standsAlone ? project.datasetNamed(name) : memberNames(dataset?.block).has(name);
  const name = form.name("Name", blockName(check.likelyName), isTaken);
  const description = form.text("description", "Description");
  const libraries = choicesOf(project.datasets.flatMap(({ rules }) => rules.map(({ library }) => library)));
  const library = form.plain("library", "Library", { choices: libraries, help: helpOf("library") });
  const stem = blockName(namePartsIn(check.table).at(-1) ?? name);
  const homes = [existing?.location.file ?? ruleFileFor(project, stem), ...customHomes(project, source, stem)].filter(
    policy,
  );
  const file = dataset
    ? ""
    : form.text("file", "File", { initial: homes[0], choices: choicesOf(homes), isRequired: true });

  return form.finish(context, () => {
    const link = standsAlone ? source.linkTo(check.table) : [];
    const options: SettingDraft[] = [
      ["library", library],
      ["save_failed_rows", saves !== savesAnyway && String(saves)],
    ];
    const rule = {
      header: `rule ${name}`,
      settings: [["description", description] as const, ...link, ...check.settings, ...options],
    };
    const shown = dataset
      ? appendMembers(treeOf(project, dataset), dataset.block, [rule])
      : appendBlocks(project, ruleFilePath(file), [standsAlone ? rule : source.newDataset(check.table, [rule])]);
    return { edits: [shown], shown };
  });
}

function askPredefined(form: Form, project: Project, source: Source): Subject {
  const table = form.choice("table", "Table", [UNCHOSEN, ...tableChoices(source)], { isRequired: true });
  const usable = project.templates.values().filter(({ problems }) => problems.length === 0);
  const choices = usable.sort((a, b) => +a.builtIn - +b.builtIn).map(templateChoice);
  const named = (name = ""): Template | undefined => usable.find((template) => template.name === name);
  const template = named(form.values.template) ?? named("not_null") ?? usable[0]!;
  form.choice("template", "Template", choices, { initial: template.name, help: template.description });
  const call = askArguments(form, template, source, source.find(table), true);
  const subject = source.find(table)?.columns.find(({ name }) => writeName(name) === call.subject);
  return {
    table,
    settings: [
      ["use", call.write(call.subject, subject?.kind === "text")],
      ...askTemplateJudging(form, project, template),
    ],
    likelyName: [call.subject && blockName(call.subject), template.name].filter(Boolean).join("_"),
    hasFailedRows: !measuresValue(project, template),
  };
}

function templateChoice({ name, builtIn, folder }: Template): Choice {
  return { value: name, group: builtIn ? folder : "this project" };
}

async function askCustom(form: Form, source: Source): Promise<Subject> {
  const { schema } = source;
  const { type, sql, settings } = askSql(form, "rule");
  const tokens = statementTokens(sql, schema.dialect);
  const isQuery = type === "query" || (type === "metric" && startsQuery(tokens));
  const readsRows = tokens.some((token) => usesVariable(token, "tableName"));
  const inQuery = isQuery ? await suggestedObjects(sql, schema) : [];
  const tables = [...new Set(inQuery.map(({ table }) => schema.settingName(table)))];
  const isRequired = !isQuery || readsRows || source.name === FILES;

  const table = askLink(form, "table", tables, tableChoices(source), isRequired);
  const linked = source.find(table);
  const asQuery = (isQuery ? sql : `SELECT 1 FROM \${tableName} WHERE ${sql}`).replaceAll(
    "${tableName}",
    schema.sqlName(...namePartsIn(table)),
  );
  const named = linked ? await suggestedObjects(asQuery, schema) : [];
  const columns = named.flatMap((object) =>
    object.table === linked && object.column ? writeName(object.column.name) : [],
  );
  const column = askLink(form, "column", columns, columnChoices(linked));
  const judging = askJudging(form, type === "metric" ? undefined : "one bad row fails.");
  return {
    table,
    settings: [["column", column], ...settings, ...judging],
    likelyName: [namePartsIn(column || table).at(-1), "check"].filter(Boolean).join("_"),
    hasFailedRows: type !== "metric",
    isFreeQuery: isQuery && !readsRows && !readsDate(tokens),
  };
}

/** Offers first the objects that the query names, and starts with the first of them. */
function askLink(
  form: Form,
  name: string,
  named: readonly string[],
  all: readonly Choice[],
  isRequired?: boolean,
): string {
  const first = named.flatMap((value) => all.find((choice) => choice.value === value) ?? []);
  const choices = [...new Set([...first, ...all])].map((choice) =>
    named.length === 0 ? choice : { ...choice, group: first.includes(choice) ? "Named in the query" : "Others" },
  );
  const none = isRequired ? UNCHOSEN : { value: "", label: "None" };
  return form.choice(name, `Linked ${name}`, [none, ...choices], { initial: named[0], isRequired });
}

/** The files where a rule with its own SQL could go, if the policy lets it. */
function customHomes(project: Project, { schema: { connection } }: Source, stem: string): string[] {
  if (!connection) return fileDatasets(project).map(({ location }) => location.file);
  const ofPolicy = [connection.block, projectBlockOf(project)].flatMap((block) =>
    filesMatching(block, "custom_rules", stem),
  );
  const withRules = [...project.files].flatMap(([file, { datasets }]) => (datasets.length > 0 ? file : []));
  const homes = [
    ruleFileFor(project, stem),
    ...withRules,
    ...ofPolicy.filter((file) => !/^(every|no)where\//i.test(file)),
  ];
  return homes.filter((file) => !file.startsWith(`${TEMPLATES_FOLDER}/`));
}
