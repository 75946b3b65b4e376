/**
 * Joins the writable variables that the same functions use into one object, small enough for 16-bit loads and stores
 * to reach all of it from one register. Functions then need one literal and one load of it, where they had one for each
 * variable. Every member keeps its symbol, size and alignment, as an alias.
 *
 *     @a = global i32 0;  @b = global i8 0      =>      @anchor = global { i8, [3 x i8], i32 } zeroinitializer
 *                                                       @b = alias @anchor;  @a = alias @anchor + 4
 */
import { addressConstant, type Constant, zeroConstant } from "../../ir/constants.js";
import { GlobalAlias, type GlobalValue, GlobalVariable, type Module } from "../../ir/module.js";
import { replaceReferences } from "../../ir/references.js";
import { arrayType, i8, structType } from "../../ir/types.js";
import { present } from "../../support/errors.js";
import type { ModulePass, PassContext } from "../pass.js";
import { type Group, groupMembers, type Member, placeMembers } from "./anchor-groups.js";
import { isAllZero } from "./contents.js";
import { Survey } from "./survey.js";

const MAX_ALIGN_BYTES = 8;

function memberOf(variable: GlobalVariable, survey: Survey, context: PassContext): Member[] {
  const { valueType, isConstant, isLocal, linkage, initializer } = variable;
  const alignBytes = variable.alignBytes || valueType.alignBytes;
  // With a section each, the user means the linker to drop or place the visible ones singly.
  const mayJoin = isLocal || (linkage === "external" && !context.functionSections);
  if (!mayJoin || isConstant || !survey.isMovable(variable)) return [];
  const users = survey.usersOf(variable);
  if (users.length === 0 || valueType.sizeBytes === 0 || alignBytes > MAX_ALIGN_BYTES) return [];
  const functions = new Set(users.map(({ block }) => block.parent));
  const widths = users.map(({ op, accessType }) => (op === "load" || op === "store" ? accessType.sizeBytes : 4));
  const narrowestBytes = widths.reduce((least, width) => Math.min(least, width), 4);
  const isZero = isAllZero(present(initializer));
  return [
    { variable, sizeBytes: valueType.sizeBytes, alignBytes, narrowestBytes, functions, useCount: users.length, isZero },
  ];
}

function join(group: Group, module: Module, replacements: Map<GlobalValue, Constant>): void {
  const elements: Constant[] = [];
  const placed = placeMembers(group.members);
  let endBytes = 0;
  for (const [{ variable, sizeBytes }, offsetBytes] of placed) {
    if (offsetBytes > endBytes) elements.push(zeroConstant(arrayType(i8, offsetBytes - endBytes)));
    elements.push(present(variable.initializer));
    endBytes = offsetBytes + sizeBytes;
  }
  const type = structType(
    elements.map((element) => element.type),
    true,
  );
  const anchor = module.add(new GlobalVariable(module.unusedName("anchor"), type));
  anchor.initializer = { kind: "aggregate", type, elements };
  anchor.linkage = "private";
  anchor.alignBytes = Math.max(...group.members.map(({ alignBytes }) => alignBytes));
  anchor.origin = group.members[0].variable.origin;
  for (const [{ variable }, offsetBytes] of placed) {
    const { name, valueType, linkage, visibility, origin } = variable;
    const address = addressConstant(anchor, offsetBytes);
    replacements.set(variable, address);
    module.add(Object.assign(new GlobalAlias(name, valueType, address), { linkage, visibility, origin }));
  }
}

function run(context: PassContext): void {
  const { module } = context;
  if (module.variables().every(({ isConstant, initializer }) => isConstant || initializer === null)) return;
  const survey = new Survey(module);
  const replacements = new Map<GlobalValue, Constant>();
  for (const group of groupMembers(module.variables().flatMap((variable) => memberOf(variable, survey, context)))) {
    if (group.members.length > 1 && context.permit(anchors.name, null)) join(group, module, replacements);
  }
  replaceReferences(module.globals.values(), replacements);
}

export const anchors: ModulePass = { name: "anchors", effort: "normal", run };
