import { commands } from "vscode";
import type { Location } from "vscode-languageclient/node";
import { type RuleEntry, RulesRequest } from "../../../server/src/protocol/rules";
import { reveal } from "../shared/editors";
import { registerAction, registerRowAction } from "../shared/commands";
import { start } from "../shared/messages";
import { counted, OUTCOMES } from "../shared/outcomes";
import { rowsByProject } from "../shared/projects";
import { onRulesChanged } from "../shared/rules-changed";
import type { Sidebar } from "../shared/sidebar-context";
import { action, nested, Row } from "../shared/rows";
import { RowTree } from "../shared/tree";
import { datedOutcomeText, OUTCOME_COLOURS } from "./outcome";

type Grouping = "library" | "owner";

const GROUPING = "dqrule.rulesGrouping";

/** The Rules view, by `library` or by `owner`. */
export function registerRules({ context, client }: Sidebar): void {
  const grouping = (): Grouping => context.workspaceState.get(GROUPING, "library");
  const tree = new RowTree("dqrule.rules", () =>
    rowsByProject(client, async (root) => rowsOf(await client.sendRequest(RulesRequest, { root }), grouping())),
  );

  async function groupBy(wanted: Grouping): Promise<void> {
    await context.workspaceState.update(GROUPING, wanted);
    await commands.executeCommand("setContext", GROUPING, wanted);
    tree.view.description = `by ${wanted}`;
    tree.refresh();
  }

  start(() => groupBy(grouping()));
  context.subscriptions.push(
    tree,
    onRulesChanged(client)(() => tree.refresh()),
    registerAction("groupRulesByLibrary", () => groupBy("library")),
    registerAction("groupRulesByOwner", () => groupBy("owner")),
    registerAction("reveal", (location: Location) => reveal(client, location)),
    registerRowAction<RuleEntry[]>("runRuleRows", (rules) =>
      commands.executeCommand("dqrule.runRules", { root: rules[0]!.root, ids: rules.map(({ id }) => id) }),
    ),
  );
}

function rowsOf(rules: readonly RuleEntry[], grouping: Grouping): Row[] {
  const icon = grouping === "library" ? "library" : "person";
  const group = (name: string, inside: RuleEntry[], children: () => Row[]): Row =>
    new Row(name, { icon, children, subject: inside, contextValue: "rules", description: tallyOf(inside) });
  // An owner's name is whole, whatever it holds.
  const pathOf = (rule: RuleEntry): string =>
    grouping === "library" ? rule.library!.split("/").filter(Boolean).join("/") : encodeURIComponent(rule.owner!);
  const grouped = nested(
    rules.filter((rule) => rule[grouping]),
    pathOf,
    ruleRow,
    (name, _, inside, children) => group(grouping === "library" ? name : inside[0]!.owner!, inside, children),
  );
  const rest = rules.filter((rule) => !rule[grouping]);
  if (grouped.length === 0 || rest.length === 0) return [...grouped, ...rest.map(ruleRow)];
  return [...grouped, group(`No ${grouping}`, rest, () => rest.map(ruleRow))];
}

function ruleRow(rule: RuleEntry): Row {
  const { id, title, description, last, location } = rule;
  return new Row(id, {
    icon: !last ? "circle-large-outline" : last.isStale ? "history" : OUTCOMES[last.outcome].icon,
    colour: last && !last.isStale ? OUTCOME_COLOURS[last.outcome] : undefined,
    description: last ? datedOutcomeText(last) : title,
    tooltip: [id, title, description, last && datedOutcomeText(last)].filter(Boolean).join("\n"),
    contextValue: "rule",
    subject: [rule],
    command: action("reveal", location),
  });
}

function tallyOf(rules: readonly RuleEntry[]): string {
  const troubles = ["error", "fail", "warn", "changed"].flatMap((outcome) => {
    const count = rules.filter(({ last }) => (last?.isStale ? "changed" : last?.outcome) === outcome).length;
    return count > 0 ? `${count} ${outcome}` : [];
  });
  return [counted(rules.length, "rule"), ...troubles].join(" · ");
}
