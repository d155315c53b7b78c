import type { FormState } from "../../../server/src/protocol/forms";
import { messageOf } from "../shared/errors";
import { connect, element } from "../shared/page";
import { FieldView } from "./field-view";
import type { FormApi } from "./form-panel";
import "./form.css";

const WRAP_INDENT = 4;

const api = connect<FormApi>();
/** Only what the user has touched. The server derives the rest, such as a name from the template and the column. */
const values: Record<string, string> = {};
const views = new Map<string, FieldView>();
let isAsking = false;
let isOutdated = false;
let isSubmitting = false;

const title = element("h1", {}, "Reading the project…");
const fields = element("div");
const preview = element("section", { ariaLabel: "Preview" });
const messages = element("div", { role: "alert" });
const hint = element("span", { className: "quiet", role: "status" });
const submit = element("button", { className: "primary", hidden: true, onclick: () => void send() });
const cancel = element("button", { onclick: () => void api.cancel() }, "Cancel");
const main = element(
  "main",
  {},
  element("div", {}, fields, messages, element("div", { className: "toolbar" }, submit, cancel, hint)),
  preview,
);

/** One request at a time, and only the answer to the latest values is drawn. */
async function update(): Promise<void> {
  isOutdated = true;
  if (isAsking) return;
  isAsking = true;
  main.ariaBusy = "true";
  while (isOutdated) {
    isOutdated = false;
    try {
      const state = await api.state(values);
      if (!isOutdated) draw(state);
    } catch (error) {
      showMessages([messageOf(error)]);
    }
  }
  isAsking = false;
  main.ariaBusy = "false";
}

function draw(state: FormState): void {
  const isFirst = views.size === 0;
  const nodes = state.fields.map((field) => {
    const key = `${field.kind} ${field.name}`;
    const onInput = (value: string): void => {
      values[field.name] = value;
      void update();
    };
    const view = views.get(key) ?? new FieldView(field, onInput);
    views.set(key, view);
    view.show(field, field.name in values);
    return view.node;
  });
  // Moving a node takes the focus from it, so only those out of place are touched.
  for (const child of [...fields.children]) if (!nodes.includes(child as HTMLElement)) child.remove();
  nodes.forEach(
    (node, index) => fields.children[index] === node || fields.insertBefore(node, fields.children[index] ?? null),
  );

  title.textContent = state.title;
  Object.assign(submit, { textContent: state.action, hidden: false });
  submit.disabled = isSubmitting || state.missing.length + state.errors.length > 0;
  if (!isSubmitting) hint.textContent = state.missing.length > 0 ? `Still needed: ${state.missing.join(", ")}` : "";
  showMessages(state.errors, state.warnings);
  preview.replaceChildren(
    ...state.preview.flatMap(({ file, text }) => [
      element("h2", {}, file),
      element("pre", {}, ...text.trimEnd().split("\n").map(previewLine)),
    ]),
  );
  const controls = [...views.values()].map(({ control }) => control);
  if (isFirst) (controls.find(({ required, value }) => required && !value) ?? controls[0])?.focus();
}

/** Indentation has meaning in a rule file, so a line that wraps goes on to the right of its own start. */
function previewLine(text: string): HTMLElement {
  const line = element("div", {}, `${text}\n`);
  const hang = text.length - text.trimStart().length + WRAP_INDENT;
  Object.assign(line.style, { paddingLeft: `${hang}ch`, textIndent: `-${hang}ch` });
  return line;
}

function showMessages(errors: readonly string[], warnings: readonly string[] = []): void {
  const line = (className: string) => (text: string) => element("p", { className }, text);
  messages.replaceChildren(...errors.map(line("problem")), ...warnings.map(line("warning")));
}

async function send(): Promise<void> {
  if (isSubmitting) return;
  submit.disabled = isSubmitting = true;
  hint.textContent = "Working…";
  showMessages([]);
  try {
    await api.submit(values);
  } catch (error) {
    showMessages([messageOf(error)]);
    submit.disabled = isSubmitting = false;
    hint.textContent = "";
  }
}

fields.addEventListener("keydown", ({ key, target, ctrlKey, metaKey, isComposing }) => {
  const isPlainInput = target instanceof HTMLInputElement && !target.list?.options.length;
  if (key === "Enter" && !isComposing && (isPlainInput || ctrlKey || metaKey)) void send();
});
document.body.append(title, main);
void update();
