/** Costs the whole file. */
export class PeopleMistake extends Error {
  readonly line: number;
  constructor(line: number, cause: string) {
    super(cause);
    this.line = line;
  }
}

/** A value that cannot be read without a guess. It costs only itself. */
export class Odd {
  readonly cause: string;
  constructor(cause: string) {
    this.cause = cause;
  }
}

/** The cause reaches the log, so a value is quoted only if it is plain words or could be a date. */
export function odd(text: string, cause: string): Odd {
  const isPlain = /^([\p{L}\p{M} -]{1,24}|[\d\s/.,:+TZAPM-]{1,32})$/u.test(text);
  return new Odd(`${isPlain ? `"${text}"` : 'the value'} ${cause}`);
}
