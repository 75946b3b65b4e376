/**
 * A function that strangers can reach must obey AAPCS, but the module's own calls need not. A much-called one is split:
 * its name stays with a stub, and its body becomes internal, so that `conventions` can fit it to those calls. If the
 * convention stays as it was, the stub falls into the body and takes no bytes.
 *
 *     f: push {r4, lr}; mov r4, r0; bl f.private; pop {r4, pc}
 *     g: ...; bl f.private; bl f.private      (the argument stays in r4)
 */
import { Builder } from "../ir/builder.js";
import { cloneBlocks } from "../ir/clone.js";
import { Flag, noAttributes, type Value } from "../ir/instruction.js";
import { runTimeHelpers } from "../ir/internalize.js";
import type { IrFunction } from "../ir/module.js";
import { voidType } from "../ir/types.js";
import { Callers } from "../opt/merge-functions/callers.js";
import type { PassContext } from "../opt/pass.js";
import { sum, wordsOf } from "../opt/similar/estimate.js";
import { canGiveCode, internalFunction } from "../opt/similar/safety.js";

export const PRIVATE_ENTRIES_PASS = "private-entries";
/** With fewer calls the stub costs more than they save. */
const LEAST_CALLS = 12;
const ARGUMENT_WORDS = 4;

function canSplit(subject: IrFunction): boolean {
  const { type, parameterAttributes } = subject.prototype;
  return (
    (subject.isLocal || subject.linkage === "external") &&
    subject.comdat === null &&
    !["hot", "interrupt", "returns_twice", "alignstack"].some((name) => subject.hasAttribute(name)) &&
    !type.variadic &&
    type.parameters.length > 0 &&
    // The stub would have to copy stack arguments.
    sum(type.parameters, wordsOf) <= ARGUMENT_WORDS &&
    !parameterAttributes.some((attributes) => attributes.has("byval"))
  );
}

function split(subject: IrFunction, callers: Callers, { module }: PassContext): void {
  const { prototype } = subject;
  const body = module.add(internalFunction(module.unusedName(`${subject.name}.private`), prototype, subject));
  for (const call of callers.callsTo(subject)) call.setOperand(0, body);
  const values: Value[] = [...body.parameters];
  cloneBlocks(subject.blocks, body, values);
  callers.scan(body);
  callers.emptyOut(subject);
  const builder = new Builder(subject.addBlock());
  builder.origin = subject.origin;
  const call = builder.call(body, { ...prototype, attributes: noAttributes }, subject.parameters);
  call.flags |= Flag.tail;
  builder.emit("ret", voidType, prototype.type.result === voidType ? [] : [call]);
}

export function addPrivateEntries(context: PassContext): void {
  const { module } = context;
  // In sections of their own, the stub could not fall through.
  if (context.functionSections) return;
  const callers = new Callers(module);
  const isRunTimeHelper = runTimeHelpers(module);
  for (const subject of module.functions()) {
    const isWorthy = callers.callsTo(subject).length >= LEAST_CALLS && callers.needsSymbol(subject);
    if (!isWorthy || !canSplit(subject) || !canGiveCode(subject, isRunTimeHelper)) continue;
    if (context.permit(PRIVATE_ENTRIES_PASS, subject)) split(subject, callers, context);
  }
}
