import { readEntries } from "../../model/call";
import { withoutComments } from "../../model/field";
import { bare, Findings } from "../../model/findings";
import { holdsSql, keepsHashes, type Key, METHODS } from "../../model/keys";
import { isName, splitAt, splitList } from "../../model/values";
import type { Table } from "../../sql/catalog";
import { pathAt, type Setting } from "../../syntax/tree";
import { touches } from "../../text/location";
import type { MappedText } from "../../text/mapped";
import { matchName } from "../../text/names";
import { namePartsIn, parameterFor, tableParameterOf } from "../calls";
import { type BlockPath, blockPaths, type FileContext } from "../context";
import { keyOf, rawValue } from "../place";
import { Schema } from "../schema";
import { templateAt } from "../variables";
import { sqlMentions, tableTarget } from "./sql";
import type { Mention, Target } from "./targets";

/** Every word of the file that stands for something. Hover, navigation, renaming and colours all read these. */
export function mentionsIn(context: FileContext): Mention[] {
  return blockPaths(context.tree.blocks).flatMap((path) => {
    const reader = new BlockMentions(context, path);
    return [...reader.ofHeader(), ...path.at(-1)!.settings.flatMap((setting) => reader.ofSetting(setting))];
  });
}

export function mentionAt(context: FileContext, offset: number): Mention | undefined {
  const path = pathAt(context.tree, offset);
  if (path.length === 0) return undefined;
  const reader = new BlockMentions(context, path);
  const setting = path.at(-1)!.settings.find(({ location }) => touches(location, offset));
  const touching = (setting ? reader.ofSetting(setting) : reader.ofHeader()).filter(({ location }) =>
    touches(location, offset),
  );
  return touching.find(({ location }) => offset < location.end) ?? touching[0];
}

class BlockMentions {
  private readonly schema: Schema;

  constructor(
    private readonly context: FileContext,
    private readonly path: BlockPath,
  ) {
    this.schema = Schema.at(context, path);
  }

  ofHeader(): Mention[] {
    const { path } = this;
    const { kind, keyword, name } = path.at(-1)!;
    const mentions: Mention[] = [{ location: bare(keyword), target: { kind: "block", block: kind } }];
    if (!name || kind === "project" || kind === "denoise") return mentions;
    const target: Target =
      kind === "rule" || kind === "probe"
        ? { kind: "rule", name: path.map((block) => block.name?.text).join(".") }
        : { kind, name: name.text };
    const parameters = path.length === 1 ? (templateAt(this.context, path)?.parameters ?? []) : [];
    const declared = parameters.map(({ name: each, location }) => ({
      location,
      target: this.variable(each),
      isDeclaration: true,
    }));
    return [...mentions, { location: bare(name), target, isDeclaration: true }, ...declared];
  }

  ofSetting(setting: Setting): Mention[] {
    const { context, path, schema } = this;
    const key = keyOf(path, setting);
    if (!key) return [];
    const own: Mention = { location: bare(setting.key), target: { kind: "key", key } };
    if (holdsSql(key)) {
      const place = { file: context.tree.file, value: rawValue(context.tree, setting), isQuery: key.type === "query" };
      return [
        own,
        ...sqlMentions({ ...place, schema: schema.forKey(setting), variable: (name) => this.variable(name) }),
      ];
    }
    const value = keepsHashes(key) ? setting.value : withoutComments(setting.value, true);
    return value.text === "" ? [own] : [own, ...this.variablesIn(key, value), ...this.ofValue(key, value)];
  }

  private ofValue(key: Key, value: MappedText): Mention[] {
    const { text } = value;
    switch (key.type) {
      case "connection":
      case "dataset":
        return mention(value, { kind: key.type, name: text });
      case "column":
      case "columns":
        return splitList(value).flatMap((item) => this.column(item, this.schema.own));
      case "table":
        return this.table(value);
      case "call":
        return this.call(value);
      case "threshold":
        return key.name === "confidence" ? [] : mention(value, { kind: "threshold" });
      case "path":
      case "python":
        return key.name === "file" || /^[^\n]*\.py$/.test(text) ? mention(value, { kind: "path", name: text }) : [];
    }
    if (key.name === "example")
      return this.call(value.slice(/^use:[ \t]*/m.exec(text)?.[0].length ?? text.length)).slice(0, 1);
    if (key.name === "types") return splitList(value).flatMap((item) => this.template(item));
    if (key.name === "rules") return splitList(value).flatMap((item) => this.ruleId(item));
    const method = key.name === "verify" ? METHODS.find(({ name }) => name === text.toLowerCase()) : undefined;
    return method ? mention(value, { kind: "method", method }) : [];
  }

  private call(value: MappedText): Mention[] {
    const name = value.slice(0, /^[^\s(]*/.exec(value.text)![0].length);
    const template = this.context.project.templates.get(name.text);
    const entries = (template && readEntries(value.slice(name.text.length), new Findings())) ?? [];
    const parameters = entries.map((entry, index) => parameterFor(template!, index, entry.name?.text));
    const inArguments = entries.flatMap((entry, index) => {
      const parameter = parameters[index];
      if (!parameter || !entry.value) return [];
      const label = entry.name
        ? mention(entry.name, { kind: "parameter", template: template!.name, name: parameter.name })
        : [];
      if (parameter.type === "table") return [...label, ...this.table(entry.value.source)];
      if (parameter.type !== "column" && parameter.type !== "columns") return label;
      const owner = tableParameterOf(template!, parameter);
      const written = owner && entries[parameters.indexOf(owner)]?.value?.source.text;
      const table = owner ? this.schema.find(namePartsIn(written ?? "")) : this.schema.own;
      return [...label, ...(entry.value.items ?? [entry.value.source]).flatMap((item) => this.column(item, table))];
    });
    return [...this.template(name), ...inArguments];
  }

  private template(name: MappedText): Mention[] {
    return this.context.project.templates.has(name.text) ? mention(name, { kind: "template", name: name.text }) : [];
  }

  private table(value: MappedText): Mention[] {
    const target = tableTarget(this.schema, namePartsIn(value.text));
    return target ? mention(splitAt(value, ".").at(-1)!, target) : [];
  }

  private column(item: MappedText, table: Table | undefined): Mention[] {
    const [column] =
      table && isName(item.text) ? matchName(namePartsIn(item.text)[0]!, table.columns, ({ name }) => name) : [];
    return column ? mention(item, { kind: "column", source: this.schema.sourceName, table: table!, column }) : [];
  }

  /** The parts of a glob that are whole names. */
  private ruleId(glob: MappedText): Mention[] {
    const [first, second] = splitAt(glob, ".");
    const dataset = this.context.project.datasetNamed(first!.text);
    if (!dataset) return [];
    const own = mention(first!, { kind: dataset.standalone ? "rule" : "dataset", name: dataset.name });
    const isRule = !dataset.standalone && dataset.rules.some(({ name }) => name === second?.text);
    return isRule ? [...own, ...mention(second!, { kind: "rule", name: `${dataset.name}.${second!.text}` })] : own;
  }

  /** Outside SQL, where a variable is filled in as text. */
  private variablesIn({ type }: Key, value: MappedText): Mention[] {
    if (this.path[0]!.kind !== "template" || type === "python" || type === "pairs" || type === "path") return [];
    const pattern = type === "prose" || type === "text" ? /\$\{([^{}]*)\}/g : /'[^']*'|"[^"]*"|\$\{([^{}]*)\}/g;
    return [...value.text.matchAll(pattern)].flatMap(({ 1: name, index }) =>
      name ? mention(value.slice(index + 2, index + 2 + name.length), this.variable(name)) : [],
    );
  }

  private variable(name: string): Target {
    const template = templateAt(this.context, this.path);
    const isParameter = template?.parameters.some((parameter) => parameter.name === name);
    return isParameter ? { kind: "parameter", template: template!.name, name } : { kind: "variable", name };
  }
}

function mention(text: MappedText, target: Target): Mention[] {
  const location = text.locate();
  return location ? [{ location, target }] : [];
}
