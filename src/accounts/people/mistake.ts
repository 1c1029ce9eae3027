/** A mistake that makes the whole file unusable. */
export class PeopleMistake extends Error {
  readonly line: number;
  constructor(line: number, cause: string) {
    super(cause);
    this.line = line;
  }
}

/** A value that cannot be read without a guess. The rest of the file is still used. */
export class UnclearValue {
  readonly cause: string;
  constructor(cause: string) {
    this.cause = cause;
  }
}

/** The cause reaches the log, so a value is quoted only if it is plain words or could be a date. */
export function unclear(text: string, cause: string): UnclearValue {
  const isPlain = /^([\p{L}\p{M} -]{1,24}|[\d\s/.,:+TZAPM-]{1,32})$/u.test(text);
  return new UnclearValue(`${isPlain ? `"${text}"` : 'the value'} ${cause}`);
}
