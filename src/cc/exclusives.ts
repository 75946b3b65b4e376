/**
 * CMSIS writes `__LDREXW` and its kin as one line of assembly each, which clang takes to change any memory and to need
 * the whole address in a register. Vendors' libraries have such a loop for each bit that they set:
 *
 *     ldr r1, [r0]; adds r1, #12; ldrex r2, [r1]            ldr r1, [r0]; ldrex r2, [r1, #12]
 *     ldr r1, [r0]; adds r1, #12; strex r3, r2, [r1]   =>   strex r3, r2, [r1, #12]
 *
 * The store stays a barrier to all other accesses, so a lock that is made of the two still is one.
 */

/** The first release that can say this of a call. */
const EFFECTS_CLANG_VERSION = 16;
const LOAD_EFFECTS = "memory(argmem: read, inaccessiblemem: readwrite)";
const MAX_OFFSET_BYTES = 1020;

const load = /^ {2}%\S+ = (?:tail )?call i\d+ asm sideeffect "ldrex[bh]? \$0, \$1", "=r,\*Q"\(.*?\)(?= #\d)/gm;
const wordLoad = /"ldrex \$0, \$1", "=r,\*Q"\(ptr [a-z ]*elementtype\(i32\) (%[\w.]+)/g;
const wordStore = /"strex \$0, \$2, \$1", "=&r,=\*Q,r"\(ptr [a-z ]*elementtype\(i32\) (%[\w.]+)/g;
const field = /^ {2}(%[\w.]+) = getelementptr [a-z ]*i8, ptr (%[\w.]+), i32 (\d+)\b/gm;

/** `body` is one function, since values' names are local. */
function withOffsets(body: string): string {
  const fields = new Map<string, { readonly base: string; readonly address: string }>();
  for (const [, name, base, offset] of body.matchAll(field)) {
    const fits = Number(offset) % 4 === 0 && Number(offset) <= MAX_OFFSET_BYTES;
    if (fits) fields.set(name, { base, address: `[$1, #${offset}]` });
  }
  const folding = (operation: string, constraints: string) => (whole: string, pointer: string) => {
    const found = fields.get(pointer);
    return found ? `"${operation}, ${found.address}", "${constraints}"(ptr ${found.base}` : whole;
  };
  return body
    .replace(wordLoad, folding("ldrex $0", "=r,r"))
    .replace(wordStore, folding("strex $0, $2", "=&r,r,r,~{memory}"));
}

export function withLeanExclusives(ir: string): string {
  if (!ir.includes('"ldrex')) return ir;
  const version = Number(ir.match(/^!\d+ = !\{!"[^"]*clang version (\d+)/m)?.[1]);
  const marked = version >= EFFECTS_CLANG_VERSION ? ir.replace(load, `$& ${LOAD_EFFECTS}`) : ir;
  return marked
    .split(/^(?=define )/m)
    .map(withOffsets)
    .join("");
}
