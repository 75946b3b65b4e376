import { assemble, type SizeInput } from "../../src/index.js";

/** An object with a global function for each key. */
export function objectOf(functions: Record<string, string>, rest = "", cpu = "cortex-m4"): SizeInput {
  const text = Object.entries(functions).map(([symbol, body]) => {
    const name = JSON.stringify(symbol);
    return `.global ${name}\n.type ${name}, %function\n${name}:\n${body}\n.size ${name}, .-${name}\n`;
  });
  return { name: "a.o", bytes: assemble(`.syntax unified\n.thumb\n${text.join("")}${rest}\n`, { cpu }) };
}
