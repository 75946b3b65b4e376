/** The dialog that shows one symbol's listing, or how it changed. */
import { signed } from "../../size/wording.js";
import type { PageChange, PageLine, PageSymbol } from "../page-data.js";
import { button, type Child, count, element } from "./dom.js";

function show(name: string, facts: readonly string[], content: readonly Child[]): void {
  const dialog = element("dialog", { ariaLabel: name, onclose: () => dialog.remove() }, [
    element("div", { className: "bar" }, [element("h2", {}, [name]), button("Close", () => dialog.close())]),
    element("p", { className: "quiet" }, [facts.filter(Boolean).join("; ")]),
    element("pre", { tabIndex: 0 }, content),
  ]);
  document.body.append(dialog);
  dialog.showModal();
}

function listing(lines: readonly PageLine[]): Child[] {
  return lines.flatMap(([address, labels, bytes, encoding, text, note, whyWide]) => {
    const form = `${address.toString(16).padStart(8)}  ${(bytes.length > 9 ? "" : bytes).padEnd(11)}${encoding.padEnd(9)}`;
    const line = `${labels && `${labels}:\n`}${form}${text.padEnd(30)}${note && ` @ ${note}`}`;
    return whyWide ? [line, element("mark", {}, [` wide: ${whyWide}\n`])] : [`${line}\n`];
  });
}

export function showSymbol({ name, symbol, aliases, section, file, contents, lines }: PageSymbol): void {
  const parts = Object.entries(contents).map(([content, bytes]) => `${content} ${count(bytes)}`);
  const others = [...(symbol === name ? [] : [symbol]), ...aliases].join(", ");
  show(name, [`Bytes: ${parts.join(", ")}`, section, file, others && `also ${others}`], listing(lines));
}

export function showChange({ name, status, flashBytes, ramBytes, lines }: PageChange): void {
  const classes: Readonly<Record<string, string>> = { "+": "up", "-": "down" };
  const content = lines.map((line) => element("span", { className: classes[line[0]] ?? "" }, [`${line}\n`]));
  show(name, [status, `flash ${signed(flashBytes)}`, `RAM ${signed(ramBytes)}`], content);
}
