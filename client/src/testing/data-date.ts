import { type Disposable, type QuickPickItem, StatusBarAlignment, ThemeColor, window } from "vscode";

const DAYS_OFFERED = 7;

/** The data date of runs in this window. It is forgotten on reload, so that old data is never checked by mistake. */
export class DataDate implements Disposable {
  chosen: string | undefined;
  private readonly item = window.createStatusBarItem("dqrule.dataDate", StatusBarAlignment.Left, -2);

  constructor() {
    this.item.name = "dqrule Data Date";
    this.item.command = "dqrule.chooseDataDate";
    this.item.tooltip = "Choose the data date that rules run on";
    this.set(undefined);
  }

  set(date: string | undefined): void {
    this.chosen = date;
    this.item.text = `$(calendar) ${date ?? "Data date"}`;
    this.item.backgroundColor = date ? new ThemeColor("statusBarItem.warningBackground") : undefined;
  }

  setVisible(isVisible: boolean): void {
    if (isVisible) this.item.show();
    else this.item.hide();
  }

  async choose(): Promise<void> {
    const own = { label: "Each dataset's own date", description: "today, yesterday or latest, as its date key says" };
    const other = { label: "Another date…", alwaysShow: true };
    const recent = Array.from({ length: DAYS_OFFERED }, (_, daysAgo) => {
      const day = new Date();
      day.setDate(day.getDate() - daysAgo);
      const label = new Date(Date.UTC(day.getFullYear(), day.getMonth(), day.getDate())).toISOString().slice(0, 10);
      return {
        label,
        description: ["today", "yesterday"][daysAgo] ?? day.toLocaleDateString("en", { weekday: "long" }),
      };
    });
    const picker = Object.assign(window.createQuickPick(), {
      title: "Data date of runs",
      placeholder: "Choose a date, or type one as yyyy-mm-dd",
      items: [own, ...recent, other],
    });
    picker.onDidChangeValue((text) => {
      const isNew = isDate(text.trim()) && recent.every(({ label }) => label !== text.trim());
      picker.items = [...(isNew ? [{ label: text.trim(), alwaysShow: true }] : []), own, ...recent, other];
    });
    const picked = await new Promise<QuickPickItem | undefined>((resolve) => {
      picker.onDidAccept(() => resolve(picker.selectedItems[0] ?? other));
      picker.onDidHide(() => resolve(undefined));
      picker.show();
    });
    const typed = picker.value.trim();
    picker.dispose();
    if (!picked) return;
    // Enter can come before the list has followed the typing.
    if (isDate(typed)) return this.set(typed);
    if (picked === own) return this.set(undefined);
    const date = picked === other ? await askForDate(picker.title, typed || this.chosen) : picked.label;
    if (date) this.set(date);
  }

  dispose(): void {
    this.item.dispose();
  }
}

function isDate(text: string): boolean {
  return new Date(text).toJSON()?.slice(0, 10) === text;
}

export async function askForDate(title: string, value?: string): Promise<string | undefined> {
  const typed = await window.showInputBox({
    title,
    value,
    placeHolder: "yyyy-mm-dd",
    validateInput: (text) => (isDate(text.trim()) ? undefined : "Write a date as yyyy-mm-dd, such as 2026-11-27."),
  });
  return typed?.trim();
}
