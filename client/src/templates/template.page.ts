import type { RuleEntry } from "../../../server/src/protocol/rules";
import type { TemplateDetails, TemplateLog } from "../../../server/src/protocol/templates";
import { outcomeText } from "../rules/outcome";
import { messageOf } from "../shared/errors";
import { connect, element } from "../shared/page";
import type { DetailsApi } from "./details-panel";
import "./template.css";

type Content = Node | string;

const api = connect<DetailsApi>(() => void load());
const main = element("main");
const log = element("div");
/** What each part was drawn from. Drawing it again would take the focus and close what was opened. */
const drawn = new Map<HTMLElement, string>();
let latest = 0;

async function load(): Promise<void> {
  const mine = ++latest;
  const draw = <Data>(part: HTMLElement, data: Data, contentOf: (data: Data) => Content[]): void => {
    if (mine !== latest || drawn.get(part) === JSON.stringify(data)) return;
    drawn.set(part, JSON.stringify(data));
    part.replaceChildren(...contentOf(data));
  };
  const drawFailure = (part: HTMLElement) => (error: unknown) =>
    draw(part, messageOf(error), (message) => [quiet(message)]);
  const details = await api.details().catch(drawFailure(main));
  if (!details || mine !== latest) return;
  if (main.ariaLabel !== details.name) draw(log, "", () => []);
  main.ariaLabel = details.name;
  draw(main, details, detailsOf);
  if (!details.builtIn) await api.log().then((found) => draw(log, found, logOf), drawFailure(log));
}

function detailsOf(details: TemplateDetails): Content[] {
  const { name, builtIn, parameters, settings, rules, builtUpon, example, problem } = details;
  const button = (label: string, action: "insertRule" | "batchCreate" | "copyTemplate", className = ""): HTMLElement =>
    element("button", { className, onclick: () => void api.act({ action, name }) }, label);
  const open = element(
    "button",
    { onclick: () => void api.reveal(details.location) },
    builtIn ? "View Source" : "Edit",
  );
  const others = builtUpon.flatMap((other) => [
    " ",
    link(other, () => api.act({ action: "showTemplate", name: other })),
  ]);
  return [
    element(
      "header",
      { className: "toolbar" },
      element("h1", { className: "grows" }, name),
      button("Insert Rule", "insertRule", "primary"),
      button("Batch Create…", "batchCreate"),
      button("Copy…", "copyTemplate"),
      open,
    ),
    quiet(builtIn ? `Built in · ${details.folder}` : details.file),
    element("p", { className: "prose" }, details.description ?? ""),
    element("p", { className: "problem" }, problem ?? ""),
    section(
      "Parameters",
      parameters.length === 0
        ? quiet("None.")
        : table(
            ["Name", "Type", "Default"],
            parameters.map((each) => [code(each.name), each.type, defaultOf(each.default)]),
          ),
    ),
    section(
      "Settings",
      table(
        [],
        settings.map(({ key, value }) => [key, code(value)]),
      ),
    ),
    ...(example ? [section("Example", element("pre", {}, example))] : []),
    section(
      "Application list",
      rules.length === 0
        ? quiet("No rule uses it yet.")
        : table(["Rule", "Last outcome", "Data date", "Owner"], rules.map(ruleCells)),
      ...(others.length > 0 ? [element("p", {}, "Templates made from it:", ...others)] : []),
    ),
    ...(builtIn ? [] : [section("Log", log)]),
  ];
}

function defaultOf(value: string | undefined): Content {
  return value === undefined ? "required" : value === "NULL" ? "optional" : code(value);
}

function ruleCells({ id, location, last, owner }: RuleEntry): Content[] {
  const className = last && !last.isStale ? last.outcome : "quiet";
  const outcome = element("span", { className }, last ? outcomeText(last) : "not run yet");
  return [link(id, () => api.reveal(location)), outcome, last?.date ?? "", owner ?? ""];
}

function logOf(found: TemplateLog | null): Content[] {
  if (!found) return [quiet("The log is read from git once this workspace is trusted.")];
  const commits = found.commits.map(({ author, time, subject, hash, patch }, index) => {
    const when = new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const summary = element(
      "summary",
      {},
      subject,
      element("span", { className: "quiet" }, ` · ${author} · ${when} · ${hash.slice(0, 8)}`),
    );
    const lines = patch
      .split("\n")
      .map((line) => element("div", { className: { "+": "added", "-": "removed" }[line[0] ?? ""] ?? "" }, line));
    return element("details", { open: index === 0 }, summary, element("pre", {}, ...lines));
  });
  if (found.hasUncommittedChanges) return [quiet("It has changes that are not committed yet."), ...commits];
  return commits.length > 0 ? commits : [quiet("The log comes from git, and this project is not in a repository.")];
}

function section(title: string, ...content: Content[]): HTMLElement {
  return element("section", { ariaLabel: title }, element("h2", {}, title), ...content);
}

function table(names: readonly string[], rows: readonly Content[][]): HTMLElement {
  const head =
    names.length > 0 ? [element("tr", {}, ...names.map((name) => element("th", { scope: "col" }, name)))] : [];
  return element(
    "table",
    {},
    ...head,
    ...rows.map((cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)))),
  );
}

function link(label: string, follow: () => Promise<void>): HTMLElement {
  return element("button", { className: "link", role: "link", onclick: () => void follow() }, label);
}

function code(text: string): HTMLElement {
  return element("code", {}, text);
}

function quiet(text: string): HTMLElement {
  return element("p", { className: "quiet" }, text);
}

document.body.append(main);
void load();
