/**
 * The plan format: how one module's object is to differ from what `thimble compile` makes of it. A plan says nothing
 * that its object does not depend on, so an unchanged plan means an unchanged object. Its names are program-wide.
 */
import * as schema from "valibot";
import { Format, names, targetRequest } from "./document.js";

const source = schema.object({
  module: schema.string(),
  /** The IR's file, relative to the plan's folder. */
  path: schema.string(),
  sourceName: schema.string(),
  names,
  /** Of those definitions alone. */
  digest: schema.string(),
});

const plan = schema.object({
  module: schema.string(),
  /** Of the module's IR. */
  digest: schema.string(),
  target: targetRequest,
  /** Definitions that are dead, duplicates, or hosted elsewhere. */
  drop: names,
  /** Duplicates that stay only to be inlined. */
  copies: names,
  imports: schema.array(source),
  /** No other object names these. */
  internal: names,
  /** Other modules of this link do, and nothing else. */
  hidden: names,
  /** `linkonce` definitions on which another module relies. */
  retained: names,
  /** Functions that are here to be merged. */
  members: names,
  /** Members whose addresses nothing in the program compares. */
  idleAddresses: names,
  outOfLine: names,
  hot: names,
});

export type Source = schema.InferOutput<typeof source>;
export type Plan = schema.InferOutput<typeof plan>;

export const planFormat = new Format<Plan>("plan", 1, "link", plan);
