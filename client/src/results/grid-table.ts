// Runs inside the grid's page.
import { type CellComponent, type ColumnDefinition, TabulatorFull } from "tabulator-tables";
import "tabulator-tables/dist/css/tabulator.min.css";
import type { GridHeader, GridPage, GridView } from "../../../server/src/protocol/grid";
import { isNumberKind, shownCell } from "../shared/cells";
import { element } from "../shared/page";

const LONGEST_CELL = 300;
const TYPING_PAUSE_MS = 300;
const FILTER_HELP = "Text to contain, a comparison (= x, != x, > 5, <= 2026-11-27), null, or not null";

/** A view, with the names of the columns that it was made for. */
export interface Arrangement {
  readonly view: GridView;
  readonly names: readonly string[];
}

/** Shows one page of rows, and says how the user wants all of them sorted and filtered. */
export class GridTable {
  private readonly table: TabulatorFull;
  private readonly built: Promise<void>;
  private readonly sortButtons: HTMLButtonElement[] = [];
  private readonly filters: HTMLInputElement[] = [];
  private sort: GridView["sort"];
  private hasShownRows = false;
  private typing: number | undefined;

  constructor(
    holder: HTMLElement,
    private readonly header: GridHeader,
    earlier: Arrangement | undefined,
    private readonly onViewChange: () => void,
  ) {
    this.table = new TabulatorFull(holder, {
      height: "100%",
      layout: "fitData",
      selectableRange: 1,
      // Tab has to be able to leave the table.
      keybindings: { navNext: false, navPrev: false },
      // Tabulator's published types lack the second option.
      columnDefaults: { headerSort: false, maxInitialWidth: 420 } as Partial<ColumnDefinition>,
      columns: this.allColumns.map((index) => this.columnAt(index)),
    });
    if (earlier) this.restore(earlier);
    this.built = new Promise<void>((resolve) => this.table.on("tableBuilt", resolve)).then(() => {
      // A stop for Tab at which no key does anything.
      holder.querySelector(".tabulator-header")?.removeAttribute("tabindex");
    });
  }

  get view(): GridView {
    const filters = this.filters.map((input, column) => ({ column, text: input.value.trim() }));
    return { sort: this.sort, filters: filters.filter((filter) => filter.text !== "") };
  }

  get arrangement(): Arrangement {
    return { view: this.view, names: this.names };
  }

  get names(): string[] {
    return this.header.columns.map(({ name }) => name);
  }

  get allColumns(): number[] {
    return [...this.header.columns.keys()];
  }

  /** The selected cells, with `offset` counted within the page. */
  get selection(): { offset: number; limit: number; columns: number[] } | undefined {
    const range = this.table.getRanges()[0];
    const rows = range?.getRows() ?? [];
    if (!range || rows.length === 0) return undefined;
    const columns = range.getColumns().map((column) => Number(column.getField()));
    return { offset: Number(rows[0]!.getIndex()), limit: rows.length, columns };
  }

  async show(rows: GridPage["rows"]): Promise<void> {
    await this.built;
    const focused = document.activeElement;
    const scroller = this.table.element.querySelector(".tabulator-tableholder");
    const left = scroller?.scrollLeft;
    await this.table.setData(rows.map((row, id) => ({ ...row, id })));
    // New data scrolls back to the first column, away from the one that was just sorted or filtered.
    scroller?.scrollTo({ left });
    if (!this.hasShownRows) scroller?.querySelector(".marked")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.hasShownRows ||= rows.length > 0;
    // Tabulator, which sorts nothing itself, has just marked every column as unsorted.
    this.markSort();
    // New data takes the focus, which would cut off someone typing a filter.
    if (focused instanceof HTMLElement && focused.isConnected) focused.focus();
  }

  destroy(): void {
    clearTimeout(this.typing);
    this.table.destroy();
  }

  /** A column that has moved takes its filter with it. */
  private restore({ view: { sort, filters }, names }: Arrangement): void {
    const placeOf = (column: number): number =>
      this.names[column] === names[column] ? column : this.names.findIndex((name) => name === names[column]);
    if (sort && placeOf(sort.column) >= 0) this.sort = { ...sort, column: placeOf(sort.column) };
    for (const { column, text } of filters) {
      const input = this.filters[placeOf(column)];
      if (input) input.value = text;
    }
  }

  private columnAt(index: number): ColumnDefinition {
    const { name, kind } = this.header.columns[index]!;
    const isMarked = name === this.header.column;
    const button = element("button", { className: "sort", onclick: () => this.sortBy(index) }, name);
    button.title = `Sort by ${name}${isMarked ? ", the column that the rule is about" : ""}`;
    const filter = element("input", {
      placeholder: "Filter",
      title: FILTER_HELP,
      ariaLabel: `Filter ${name}`,
      size: 6,
    });
    filter.oninput = () => {
      clearTimeout(this.typing);
      this.typing = window.setTimeout(this.onViewChange, TYPING_PAUSE_MS);
    };
    // Tabulator would move the selection on these keys.
    filter.addEventListener("keydown", (event) => /^(Arrow|Home|End|Page)/.test(event.key) && event.stopPropagation());
    this.sortButtons.push(button);
    this.filters.push(filter);
    return {
      field: String(index),
      title: "",
      titleFormatter: () => element("div", { className: "heading" }, button, filter),
      formatter: cellElement,
      hozAlign: isNumberKind(kind) ? "right" : "left",
      cssClass: isMarked ? "marked" : undefined,
    };
  }

  private sortBy(column: number): void {
    if (this.sort?.column !== column) this.sort = { column, descending: false };
    else this.sort = this.sort.descending ? undefined : { column, descending: true };
    this.markSort();
    this.onViewChange();
  }

  private markSort(): void {
    for (const [index, button] of this.sortButtons.entries()) {
      const order = this.sort?.column !== index ? "none" : this.sort.descending ? "descending" : "ascending";
      button.closest("[role=columnheader]")?.setAttribute("aria-sort", order);
    }
  }
}

function cellElement(cell: CellComponent): HTMLElement {
  const value: string | null = cell.getValue();
  if (value === null) return element("span", { className: "null" }, "NULL");
  return element("span", { title: value.length > 40 ? value : "" }, shownCell(value, LONGEST_CELL));
}
