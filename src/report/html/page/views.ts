/** The page's tabs. */
import { memories } from "../../size/report.js";
import { causeText, depthText, pathText, signed } from "../../size/wording.js";
import type { PageBuild, PageChange, PageData } from "../page-data.js";
import { showChange, showSymbol } from "./detail.js";
import { type Child, chooser, count, element } from "./dom.js";
import { type Column, table } from "./table.js";
import { tilesOf, treemap } from "./treemap.js";

const groupings = ["section", "file"] as const;

export function symbolsView({ symbols }: PageBuild): Child[] {
  const chosen = { memory: 0, grouping: 0 };
  const holder = element("div");
  const draw = (change: Partial<typeof chosen>): void => {
    const { memory, grouping } = Object.assign(chosen, change);
    holder.replaceChildren(treemap(tilesOf(symbols, memories[memory].key, groupings[grouping]), showSymbol));
  };
  draw({});
  const list = table(symbols, [
    { title: "Flash", value: (row) => row.flashBytes },
    { title: "RAM", value: (row) => row.ramBytes },
    { title: "Symbol", value: (row) => row.name, open: showSymbol },
    { title: "Section", value: (row) => row.section },
    { title: "File", value: (row) => row.file },
  ]);
  const choosers = element("div", { className: "bar" }, [
    chooser(
      "Show",
      memories.map(({ label }) => label),
      0,
      (memory) => draw({ memory }),
    ),
    chooser("Group by", groupings, 0, (grouping) => draw({ grouping })),
  ]);
  return [choosers, holder, list];
}

export function stackView({ stack }: PageBuild): Child[] {
  const list = table(stack, [
    { title: "Stack", value: (row) => row.knownBytes, text: depthText },
    { title: "Entry point and deepest path", value: pathText },
    { title: "Unbounded because of", value: causeText },
  ]);
  list.className = "wrapped";
  return [list];
}

export function passesView({ passes }: PageBuild): Child[] {
  const measured = passes.filter(({ savedBytes }) => savedBytes !== null);
  if (measured.length === 0)
    return [element("p", {}, ["To see what each pass saves, give thimble size the IR or the sources."])];
  return [
    element("p", {}, ["How much larger the program is when one pass is left out."]),
    table(
      measured.toSorted((first, second) => Number(second.savedBytes) - Number(first.savedBytes)),
      [
        {
          title: "Bytes saved",
          value: (row) => Number(row.savedBytes),
          text: (row) => `${row.savedBytes}`.replace("-", "\u2212"),
        },
        { title: "Fired", value: (row) => row.fired },
        { title: "Pass", value: (row) => row.name },
      ],
    ),
  ];
}

export function diffView([before, after]: readonly PageBuild[], diff: NonNullable<PageData["diff"]>): Child[] {
  const totals = memories.map(
    ({ label, key }) => `${label} ${count(diff.before[key])} to ${count(diff.after[key])} (${signed(diff[key])})`,
  );
  const growth = memories.map(
    ({ label, key }): Column<PageChange> => ({
      title: label,
      value: (row) => row[key],
      text: (row) => signed(row[key]),
    }),
  );
  return [
    element("p", {}, [`From ${before.name} to ${after.name}: ${totals.join(", ")}`]),
    table(diff.changes, [
      ...growth,
      { title: "Flash before", value: (row) => row.before.flashBytes },
      { title: "Flash after", value: (row) => row.after.flashBytes },
      { title: "Symbol", value: (row) => row.name, open: showChange },
      { title: "Status", value: (row) => row.status },
    ]),
  ];
}
