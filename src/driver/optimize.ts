/** From IR text to one verified module, and the passes on ordinary IR. */
import { dissolveLocalComdats, internalize } from "../ir/internalize.js";
import { linkModules } from "../ir/link.js";
import type { Module } from "../ir/module.js";
import { parseModule } from "../ir/parse/parse.js";
import { printFunction, printModule } from "../ir/print/print.js";
import { verifyFunction, verifyModule } from "../ir/verify/verify.js";
import { isWanted } from "../opt/pass.js";
import { fail, InputError } from "../support/errors.js";
import { chooseTarget } from "./choose-target.js";
import type { BackEndContext } from "./context.js";
import type { CompileOptions, TextInput } from "./options.js";
import { checkNames, checkPassOptions } from "./pass-names.js";
import { Ledger, PassRunner } from "./pass-runner.js";
import { type IrPass, irPasses } from "./passes.js";

export function parseAndVerify({ name, text }: TextInput, ledger: Ledger): Module {
  const module = ledger.step("parse", null, () => parseModule(text, name));
  ledger.step("verify", null, () => verifyModule(module, true));
  return module;
}

/** Parses, verifies and links the inputs. The context holds the module and its target. */
export function openModule(inputs: readonly TextInput[], options: CompileOptions): PassRunner {
  checkPassOptions(options);
  const ledger = new Ledger();
  const modules = inputs.map((input) => parseAndVerify(input, ledger));
  const target = chooseTarget(modules, options, options.defaultTarget);
  const module = ledger.step("link", null, () => linkModules(modules));
  return new PassRunner(module, target, options, ledger);
}

/** After a pass, invalid IR is no longer the user's fault. */
function checked(verify: () => void): void {
  try {
    verify();
  } catch (error) {
    if (error instanceof InputError) fail(`it left invalid IR: ${error.message}`);
    throw error;
  }
}

function runIrPass(pass: IrPass, context: BackEndContext): void {
  const { module } = context;
  if (pass.scope === "module") {
    const work = (): void => {
      pass.run(context);
      if (context.verifies) checked(() => verifyModule(module));
    };
    context.runPass(pass.name, null, work, () => printModule(module));
    return;
  }
  for (const subject of module.functions()) {
    if (subject.hasAttribute("optnone") || subject.hasAttribute("naked")) continue;
    const work = (): void => {
      pass.run(subject, context);
      if (context.verifies) checked(() => verifyFunction(subject));
    };
    context.runPass(pass.name, subject, work, () => printFunction(subject));
  }
}

/** With no `exports`, linkage stays as it is. With no `passNames`, the passes are those that the options ask for. */
export function optimizeModule(
  context: BackEndContext,
  exports?: readonly string[],
  passNames?: readonly string[],
): void {
  const { module } = context;
  checkNames(
    "--passes",
    passNames,
    irPasses.map(({ name }) => name),
  );
  context.runPass(
    "link",
    null,
    () => (exports ? internalize(module, exports) : dissolveLocalComdats(module)),
    () => printModule(module),
  );
  const distinct = irPasses.filter((pass, at) => irPasses.findIndex(({ run }) => run === pass.run) === at);
  const chosen = passNames?.flatMap((name) => distinct.filter((pass) => pass.name === name));
  for (const pass of chosen ?? irPasses) if (chosen || isWanted(pass, context)) runIrPass(pass, context);
}

/** IR that names no CPU is priced as for a Cortex-M3; the result is right for any. */
export function optimizeToText(
  inputs: readonly TextInput[],
  options: CompileOptions,
  passNames?: readonly string[],
): string {
  const context = openModule(inputs, { defaultTarget: { cpu: "cortex-m3" }, ...options });
  optimizeModule(context, options.exports, passNames);
  return printModule(context.module);
}
