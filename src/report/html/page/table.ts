/** A table that sorts by any column and filters by text. Only some rows are in the document, which keeps it quick. */
import { compareText } from "../../size/report.js";
import { button, count, element } from "./dom.js";

export interface Column<Row> {
  readonly title: string;
  value(row: Row): string | number;
  /** How a number is written, if not plainly. */
  text?(row: Row): string;
  /** Makes the cell a button. */
  open?(row: Row): void;
}

const ROWS_AT_A_TIME = 100;

function cell<Row>(column: Column<Row>, row: Row): HTMLElement {
  const value = column.value(row);
  const text = column.text?.(row) ?? (typeof value === "number" ? count(value) : value);
  if (typeof value === "string") {
    return element("td", { title: text }, [column.open ? button(text, () => column.open?.(row), "link") : text]);
  }
  const trend = text.startsWith("+") ? " up" : text.startsWith("-") ? " down" : "";
  return element("td", { className: `number${trend}` }, [text]);
}

function compare(first: string | number, second: string | number): number {
  return typeof first === "number" ? first - Number(second) : compareText(first, `${second}`);
}

/** The rows start in the order given. */
export function table<Row>(rows: readonly Row[], columns: readonly Column<Row>[]): HTMLElement {
  const isNumeric = (column: Column<Row>): boolean => rows.length > 0 && typeof column.value(rows[0]) === "number";
  const searched = columns.filter((column) => !isNumeric(column));
  let entries = rows.map((row) => ({
    row,
    text: searched
      .map(({ value }) => value(row))
      .join("\n")
      .toLowerCase(),
  }));
  let matches: Row[] = [];
  const body = element("tbody");
  const status = element("span", { role: "status", className: "quiet" });
  const more = button("Show more", () => extend());
  const search = element("input", {
    type: "search",
    placeholder: "Search (/)",
    ariaLabel: "Search",
    oninput: () => refill(),
  });

  function extend(): void {
    const shown = body.rows.length;
    const added = matches.slice(shown, shown + ROWS_AT_A_TIME);
    body.append(
      ...added.map((row) =>
        element(
          "tr",
          {},
          columns.map((column) => cell(column, row)),
        ),
      ),
    );
    more.hidden = body.rows.length === matches.length;
    status.textContent = `${count(body.rows.length)} of ${count(matches.length)} shown`;
  }

  function refill(): void {
    const wanted = search.value.trim().toLowerCase();
    matches = entries.filter(({ text }) => text.includes(wanted)).map(({ row }) => row);
    body.replaceChildren();
    extend();
  }

  function sortBy(column: Column<Row>, header: HTMLElement): void {
    const descends = header.ariaSort ? header.ariaSort === "ascending" : isNumeric(column);
    for (const each of headers) each.ariaSort = null;
    header.ariaSort = descends ? "descending" : "ascending";
    entries = entries.toSorted((a, b) => compare(column.value(a.row), column.value(b.row)) * (descends ? -1 : 1));
    refill();
  }

  const headers = columns.map((column): HTMLElement => {
    const className = isNumeric(column) ? "number" : column.open ? "name" : "";
    const header = element("th", { scope: "col", className }, [button(column.title, () => sortBy(column, header))]);
    return header;
  });
  refill();
  return element("section", {}, [
    element("div", { className: "bar" }, [search, status]),
    element("table", { className: "rows" }, [element("thead", {}, [element("tr", {}, headers)]), body]),
    more,
  ]);
}
