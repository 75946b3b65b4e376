/** A treemap that shows two levels at a time. A tile opens its symbol, or zooms into its group. */
import { type HierarchyRectangularNode, hierarchy, treemap as squarified } from "d3-hierarchy";
import { addTo } from "../../../support/lists.js";
import type { PageSymbol } from "../page-data.js";
import { button, count, element } from "./dom.js";

interface Tile {
  readonly name: string;
  readonly bytes: number;
  readonly symbol?: PageSymbol;
  readonly parts: readonly Tile[];
}

/** More would be too small to see or to click; the rest go into a group of their own. */
const MOST_PARTS = 100;
const HEADING_PIXELS = 22;

function group(name: string, parts: readonly Tile[]): Tile {
  const sorted = parts.toSorted((first, second) => second.bytes - first.bytes);
  const bundles: Tile[] = [];
  if (sorted.length > MOST_PARTS + 1) {
    const rest = sorted.splice(MOST_PARTS);
    const step = Math.max(MOST_PARTS, Math.ceil(rest.length / 10));
    for (let at = 0; at < rest.length; at += step) {
      const some = rest.slice(at, at + step);
      bundles.push(group(`${count(some.length)} smaller`, some));
    }
  }
  return { name, bytes: parts.reduce((sum, { bytes }) => sum + bytes, 0), parts: [...sorted, ...bundles] };
}

export function tilesOf(
  symbols: readonly PageSymbol[],
  memory: "flashBytes" | "ramBytes",
  by: "section" | "file",
): Tile {
  const groups = new Map<string, Tile[]>();
  for (const symbol of symbols) {
    if (symbol[memory] > 0) addTo(groups, symbol[by], { name: symbol.name, bytes: symbol[memory], symbol, parts: [] });
  }
  return group(
    "all",
    [...groups].map(([name, parts]) => (parts.length > 1 ? group(name, parts) : parts[0])),
  );
}

export function treemap(root: Tile, open: (symbol: PageSymbol) => void): HTMLElement {
  let path = [root];
  const trail = element("nav", { ariaLabel: "Zoom", className: "trail" });
  const area = element("div", { className: "treemap" });

  function zoom(to: Tile[]): void {
    path = to;
    draw();
    trail.querySelector<HTMLElement>("button:last-child")?.focus({ preventScroll: true });
  }

  function tile(node: HierarchyRectangularNode<Tile>): HTMLElement {
    const { name, bytes, symbol } = node.data;
    const within = node
      .ancestors()
      .reverse()
      .slice(1)
      .map(({ data }) => data);
    const act = (): void => (symbol ? open(symbol) : zoom([...path, ...within]));
    const made = button(name, act, `tile ${symbol?.kind ?? (node.children ? "group" : "bundle")}`);
    made.append(element("span", {}, [` ${count(bytes)}`]));
    made.title = `${name}: ${count(bytes)} bytes`;
    const [width, height] = [node.x1 - node.x0, node.y1 - node.y0];
    Object.assign(made.style, {
      left: `${node.x0}px`,
      top: `${node.y0}px`,
      width: `${width}px`,
      height: `${height}px`,
    });
    made.classList.toggle("tiny", width < 28 || height < 16);
    return made;
  }

  function draw(): void {
    const top = path[path.length - 1];
    const isOpen = (each: Tile): boolean =>
      each === top || (top === root && top.parts.includes(each) && each.bytes * 50 > top.bytes);
    const tree = hierarchy(top, (each) => (isOpen(each) ? each.parts : null)).sum((each) =>
      isOpen(each) && each.parts.length > 0 ? 0 : each.bytes,
    );
    const layout = squarified<Tile>()
      .size([area.clientWidth, area.clientHeight])
      .paddingInner(1)
      .paddingTop(({ depth }) => depth && HEADING_PIXELS)
      .round(true);
    const tiles = layout(tree)
      .descendants()
      .filter(({ depth, x0, x1, y0, y1 }) => depth > 0 && x1 > x0 && y1 > y0);
    area.replaceChildren(...tiles.map(tile));
    trail.replaceChildren(...path.map(({ name }, at) => button(name, () => zoom(path.slice(0, at + 1)), "link")));
  }

  new ResizeObserver(draw).observe(area);
  const legend = ["function", "shared", "veneer", "object", "unnamed"].map((kind) =>
    element("span", { className: `key ${kind}` }, [kind]),
  );
  const onkeydown = ({ key }: KeyboardEvent): void => {
    if (key === "Escape" && path.length > 1) zoom(path.slice(0, -1));
  };
  return element("section", { onkeydown }, [element("div", { className: "bar" }, [trail, ...legend]), area]);
}
