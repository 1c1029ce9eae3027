import type { Io } from '../app/io.ts';
import { inertJson } from '../base/text/inert-text.ts';
import { isoSeconds } from '../base/time.ts';

/** Prints the paragraphs that are there, with an empty line between them. */
export function print({ stdout }: Io, ...paragraphs: (string | false | null)[]): void {
  stdout.write(`${paragraphs.filter(Boolean).join('\n\n')}\n`);
}

/** Fields named `…At` or `…Since` hold times, and are printed as ISO 8601. */
export function printJson(io: Io, value: object): void {
  const readable = JSON.parse(JSON.stringify(value), (name, field) =>
    /(At|Since|^since)$/.test(name) && typeof field === 'number' ? isoSeconds(field) : field,
  );
  print(io, inertJson(readable, 2));
}
