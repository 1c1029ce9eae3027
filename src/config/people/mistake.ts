export class PeopleMistake extends Error {
  readonly line: number;
  constructor(line: number, cause: string) {
    super(cause);
    this.line = line;
  }
}

/** The message becomes a health notice, so a cell is quoted only if it is plain words or could be a date. */
export function quoteCell(cell: string): string {
  return /^([\p{L} -]{1,24}|[\d\s/.,:+TZAPM-]{1,32})$/u.test(cell) ? `"${cell}"` : 'the value';
}
