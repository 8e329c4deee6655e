/** A fault that the user can mend. Its message is one line, names the cause, and never quotes the input. */
export class InputError extends Error {
  override name = 'InputError';
}

/** For one file or object, and again once it is unpacked. A folder or prefix may hold any number of them. */
export const mostBytes = 256 * 1024 * 1024;
export const mostNesting = 200;
/** A value such as `{}` takes far more memory than text, so size alone would not bound memory. */
export const mostValues = 20_000_000;

/** The input may be sound, so this is a refusal and not a fault in it. */
export class OverLimit extends InputError {}

export function tooLarge(name: string): OverLimit {
  return new OverLimit(`${name} is larger than the limit of ${mostBytes / 1024 / 1024} MB for one file`);
}
