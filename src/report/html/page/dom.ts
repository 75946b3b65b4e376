/** Makes elements. Strings become text nodes, so nothing on the page is ever parsed as markup. */

export type Child = Node | string;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  children: readonly Child[] = [],
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}

export function button(label: string, onclick: () => void, className = ""): HTMLButtonElement {
  return element("button", { type: "button", className, onclick }, [label]);
}

export function chooser(
  label: string,
  names: readonly string[],
  first: number,
  choose: (index: number) => void,
): Child {
  const options = names.map((name, index) => element("option", { selected: index === first }, [name]));
  const select = element("select", { ariaLabel: label, onchange: () => choose(select.selectedIndex) }, options);
  return element("label", {}, [`${label} `, select]);
}

export function count(value: number): string {
  return value.toLocaleString("en");
}
