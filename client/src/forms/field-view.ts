import type { FormField } from "../../../server/src/protocol/forms";
import { element } from "../shared/page";

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

let lastId = 0;

/** One field on the page. It lasts while the form has it, so that focus and the caret stay put. */
export class FieldView {
  readonly control: Control;
  readonly node: HTMLElement;
  private readonly label = element("label");
  private readonly help = element("div", { className: "quiet" });
  private readonly suggestions = element("datalist");
  private shownChoices = "";

  constructor({ kind }: FormField, onInput: (value: string) => void) {
    const id = `field-${++lastId}`;
    const control = (this.control = controlOf(kind));
    Object.assign(control, { id, spellcheck: false });
    control.oninput = () =>
      onInput(control.type === "checkbox" ? String((control as HTMLInputElement).checked) : control.value);
    control.setAttribute("aria-describedby", (this.help.id = `${id}-help`));
    if (kind === "text") control.setAttribute("list", (this.suggestions.id = `${id}-suggestions`));
    this.label.htmlFor = id;
    const parts = kind === "check" ? [control, this.label] : [this.label, control];
    this.node = element("div", { className: `field ${kind}` }, ...parts, this.help, this.suggestions);
  }

  /** `isTouched` says that the user has given it a value, which may be newer than this. */
  show(
    { kind, label, value, choices = [], placeholder = "", help = "", isRequired = false }: FormField,
    isTouched: boolean,
  ): void {
    const { control } = this;
    this.label.textContent = label;
    this.help.textContent = help;
    control.required = isRequired;
    if ("placeholder" in control) control.placeholder = placeholder;
    const asText = JSON.stringify(choices);
    if (asText !== this.shownChoices)
      (kind === "choice" ? control : this.suggestions).replaceChildren(...optionsOf(choices));
    this.shownChoices = asText;
    if (kind === "password") return;
    if (kind === "check") (control as HTMLInputElement).checked = value === "true";
    else if (control.value !== value && (kind === "choice" || !isTouched || document.activeElement !== control))
      control.value = value;
  }
}

function controlOf(kind: FormField["kind"]): Control {
  if (kind === "choice") return element("select");
  if (kind === "code") return element("textarea", { rows: 3 });
  return element("input", { type: kind === "check" ? "checkbox" : kind, autocomplete: "off" });
}

function optionsOf(choices: NonNullable<FormField["choices"]>): HTMLElement[] {
  const nodes: HTMLElement[] = [];
  const groups = new Map<string, HTMLElement>();
  for (const { value, label = value, group } of choices) {
    const option = element("option", { value }, label);
    if (group !== undefined && !groups.has(group))
      nodes.push(groups.set(group, element("optgroup", { label: group })).get(group)!);
    if (group === undefined) nodes.push(option);
    else groups.get(group)!.append(option);
  }
  return nodes;
}
