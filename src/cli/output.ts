import type { Command } from 'commander';
import { inertJson } from '../core/inert-text.ts';
import { formatDuration, isoSeconds } from '../core/time.ts';
import type { Io } from './io.ts';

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

export function ago(time: number | null, now: number): string {
  return time === null ? 'never' : `${formatDuration(Math.max(now - time, 0))} ago`;
}

export function addExamples(command: Command, ...examples: string[]): Command {
  const lines = examples.map((example) => `  leakbell ${example}`);
  return command.addHelpText('after', `\nExample${lines.length > 1 ? 's' : ''}:\n${lines.join('\n')}`);
}
