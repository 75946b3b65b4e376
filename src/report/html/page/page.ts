/** The page's frame: totals, the choice of build and theme, and the tabs. */
import { memories } from "../../size/report.js";
import { percent } from "../../size/wording.js";
import type { PageBuild, PageData } from "../page-data.js";
import { button, type Child, chooser, count, element } from "./dom.js";
import { diffView, passesView, stackView, symbolsView } from "./views.js";

const { builds, capacity, diff }: PageData = JSON.parse(document.getElementById("data")?.textContent ?? "");
const views: Readonly<Record<string, (build: PageBuild) => Child[]>> = {
  ...(diff && { Changes: () => diffView(builds, diff) }),
  Symbols: symbolsView,
  Stack: stackView,
  Passes: passesView,
};
const themes = { system: "light dark", light: "light", dark: "dark" };
const chosen = { build: diff ? 1 : 0, view: Object.keys(views)[0] };
const summary = element("div", { className: "summary" });
const main = element("main");
const tabs = Object.keys(views).map((view) => button(view, () => show({ view })));

function totals(build: PageBuild): Child[] {
  return memories.map(({ label, key }) => {
    const max = capacity[key];
    const gauge = max
      ? [
          ` of ${count(max)} (${percent(build[key], max)}) `,
          element("meter", { max, value: build[key], ariaLabel: label }),
        ]
      : [];
    return element("span", {}, [`${label} `, element("strong", {}, [count(build[key])]), ...gauge]);
  });
}

function show(change: Partial<typeof chosen>): void {
  const { build: index, view } = Object.assign(chosen, change);
  const build = builds[index];
  document.title = `${build.name}: size`;
  summary.replaceChildren(element("h1", {}, [build.name]), ...totals(build));
  for (const tab of tabs) tab.ariaCurrent = tab.textContent === view ? "page" : null;
  main.replaceChildren(...views[view](build));
}

const buildChooser = chooser(
  "Build",
  builds.map(({ name }) => name),
  chosen.build,
  (build) => show({ build }),
);
const themeChooser = chooser("Theme", Object.keys(themes), 0, (index) => {
  document.documentElement.style.colorScheme = Object.values(themes)[index];
});
const controls = [
  element("nav", { className: "tabs" }, tabs),
  ...(builds.length > 1 ? [buildChooser] : []),
  themeChooser,
];
document.body.append(element("header", {}, [summary, element("div", { className: "bar" }, controls)]), main);
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  main.querySelector("input")?.focus();
});
show({});
