/**
 * Starts a packed struct on a word boundary if its address may escape. C code often points at a member whose offset
 * is aligned, and reads through that pointer as if the member were; other compilers' layouts mostly let it. Here the
 * object would fill some hole, and the read would trap.
 *
 *     @frame = global <{ i32, i8 }> zeroinitializer, align 1      =>      align 4
 */
import { isInNamedSection } from "../ir/internalize.js";
import { i32, type Type } from "../ir/types.js";
import type { ModulePass, PassContext } from "./pass.js";

/** Clang spells a struct with bit-fields as plain bytes, so any struct may be a packed one. */
function holdsStruct(type: Type): boolean {
  return type.kind === "struct" || (type.kind === "array" && holdsStruct(type.element));
}

function run(context: PassContext): void {
  for (const variable of context.module.variables()) {
    const { valueType, initializer, unnamedAddress } = variable;
    if (initializer === null || unnamedAddress === "global" || valueType.sizeBytes < i32.sizeBytes) continue;
    if ((variable.alignBytes || valueType.alignBytes) >= i32.alignBytes || !holdsStruct(valueType)) continue;
    // The linker may choose another definition, and the objects of a named section may be read as one array.
    const isOurs = variable.isLocal || (variable.linkage === "external" && variable.comdat === null);
    if (isOurs && !isInNamedSection(variable) && context.permit(alignPacked.name, null))
      variable.alignBytes = i32.alignBytes;
  }
}

export const alignPacked: ModulePass = { name: "align-packed", effort: "quick", run };
