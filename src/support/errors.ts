/** A position in a user's file. Lines and columns count from 1; 0 means unknown. */
export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** The user's input is malformed or unsupported: exit status 1, shown with its source line. */
export class InputError extends Error {
  constructor(
    message: string,
    readonly place: Place | null = null,
  ) {
    super(message);
  }
}

/** The options contradict each other or name something unknown: exit status 2. */
export class UsageError extends Error {}

/** A fault in thimble. The pipeline fills in where it happened. */
export class InternalError extends Error {
  pass = "";
  functionName = "";
}

export function fail(message: string): never {
  throw new InternalError(message);
}

/** For values that an invariant guarantees to be there. */
export function present<T>(value: T | null | undefined, what = "a value"): T {
  return value ?? fail(`${what} is missing`);
}
