/** Programs of several modules, in which look-alike functions of every linkage call each other and share state. */
import fc from "fast-check";

const HEAD = 'target triple = "thumbv6m-none-eabi"\n';

const below = (limit: number) => fc.nat(limit - 1);
const routine = fc.record({
  linkage: fc.constantFrom("", "", "internal", "internal", "linkonce_odr", "linkonce_odr", "weak_odr", "weak"),
  home: below(4),
  shape: below(3),
  factor: fc.constantFrom(3, 3, 5),
  callee: below(100),
  state: fc.constantFrom("none", "none", "own", "module", "table"),
  attribute: fc.constantFrom("", "", "", "noinline", "alwaysinline", "unnamed_addr"),
  use: fc.constantFrom("called", "called", "compared", "unused"),
});
export const routines = fc.array(routine, { minLength: 12, maxLength: 20 });

const isEverywhere = ({ linkage }) => linkage.endsWith("_odr");

/** `prefix` keeps the names apart from those of other programs in the same link. Its entry is PREFIXmain. */
export function randomModules(list, prefix: string): string[] {
  const nameOf = (at: number) => `@${prefix}${at}`;
  const calleeOf = (at: number) => {
    const own = list[at];
    const seen = [...list.keys()].filter(
      (other) =>
        other < at && (list[other].linkage !== "internal" || (list[other].home === own.home && !isEverywhere(own))),
    );
    return own.callee < 60 ? seen[own.callee % seen.length] : undefined;
  };

  function definition(at: number): string {
    const { linkage, shape, factor, state, attribute } = list[at];
    const [name, callee] = [nameOf(at), calleeOf(at)];
    const isShared = isEverywhere(list[at]);
    const comdat = isShared ? "comdat" : "";
    const variable = state === "module" && !isShared ? "@state" : `${name}.state`;
    const data = {
      none: "",
      table: `${variable} = private unnamed_addr constant i32 ${at}`,
      other: isShared
        ? `$${variable.slice(1)} = comdat any\n${variable} = linkonce_odr global i32 ${at}, comdat`
        : `${name}.state = internal global i32 ${at}`,
    };
    const memory = `%old = load volatile i32, ptr ${variable}
      ${state === "table" ? "" : `store i32 %x, ptr ${variable}`}`;
    return `${data[state] ?? data.other}
${isShared ? `$${name.slice(1)} = comdat any` : ""}
define ${linkage} i32 ${name}(i32 %x) ${attribute} ${comdat} {
entry:
  ${state === "none" ? "%old = add i32 %x, 1" : memory}
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %t = phi i32 [ %old, %entry ], [ %e, %loop ]
  %a = lshr i32 %t, 5
  %b = xor i32 %a, %t
  %c = mul i32 %b, ${factor}
  %d = ${["add", "add", "sub"][shape]} i32 %c, %i
  %f = shl i32 %d, 3
  %g = and i32 %f, %x
  %h = or i32 %g, %a
  %e = ${shape === 1 ? "add" : "xor"} i32 %d, %h
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 3
  br i1 %done, label %exit, label %loop
exit:
  %r = ${callee === undefined ? "add i32 %e, %x" : `call i32 ${nameOf(callee)}(i32 %e)`}
  %s = xor i32 %r, %c
  ret i32 %s
}`;
  }

  return [0, 1, 2, 3].map((home) => {
    const used = [...list.keys()].filter(
      (at) =>
        list[at].use !== "unused" &&
        (list[at].home === home || (list[at].linkage !== "internal" && (at + home) % 3 === 0)),
    );
    const defined = new Set([...list.keys()].filter((at) => list[at].home === home));
    const declared = new Set<number>();
    const need = (at) =>
      at !== undefined && (list[at].home === home || isEverywhere(list[at]) ? defined : declared).add(at);
    used.forEach(need);
    for (const at of defined) need(calleeOf(at));
    const steps = used.map((at, step) => {
      const call = `%v${step + 1} = call i32 ${nameOf(at)}(i32 %v${step})`;
      const isCompared = list[at].use === "compared" && list[at].attribute !== "unnamed_addr";
      return isCompared ? `${call}\n  call void @note(ptr ${nameOf(at)})` : call;
    });
    const next = home < 3 ? `@${prefix}part${home + 1}` : "@finish";
    return `${HEAD}@state = internal global i32 ${home}
${[...defined].map(definition).join("\n")}
${[...declared].map((at) => `declare i32 ${nameOf(at)}(i32)`).join("\n")}
declare void @note(ptr)
declare i32 ${next}(i32)
define i32 @${prefix}${home === 0 ? "main" : `part${home}`}(i32 %v0) {
  ${steps.join("\n  ")}
  %result = call i32 ${next}(i32 %v${steps.length})
  ret i32 %result
}`;
  });
}

/** In C. It prints each program's result, and for each address that is noted, where it was first seen. */
export function harness(prefixes: readonly string[]): string {
  return `#include <stdio.h>
    static void *seen[4096]; static int count;
    void note(void *address) { int at = 0; seen[count++] = address; while (seen[at] != address) at++; printf("%d ", at); }
    int finish(int value) { return printf("= %d\\n", value); }
    ${prefixes.map((prefix) => `int ${prefix}main(int);`).join("")}
    int main(void) { ${prefixes.map((prefix) => `${prefix}main(7);`).join("")} }`;
}
