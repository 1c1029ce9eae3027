import type { Command } from 'commander';
import type { Status } from '../core/finding.ts';
import { count } from '../core/wording.ts';
import type { Context } from '../monitor/context.ts';
import { LONGEST_NOTE, TriageRefused, triage } from '../monitor/triage.ts';
import { UsageError } from './errors.ts';
import { addExamples } from './examples.ts';
import { findingNamed } from './findings/finding-named.ts';
import type { Io } from './io.ts';
import { print } from './output.ts';
import { WITHOUT_VENDOR, withApp } from './with-app.ts';

const VERBS: { name: string; status: Status; description: string; example: string }[] = [
  {
    name: 'ack',
    status: 'acknowledged',
    description: 'mark findings as being worked on',
    example: 'Ticket 4711',
  },
  {
    name: 'resolve',
    status: 'resolved',
    description: 'close findings as dealt with',
    example: 'Password reset',
  },
  {
    name: 'dismiss',
    status: 'dismissed',
    description: 'close findings as needing no action',
    example: 'Test account',
  },
  { name: 'reopen', status: 'open', description: 'open findings again', example: 'Still in use' },
];

interface Flags {
  note?: string;
  group?: boolean;
}

export function registerTriage(program: Command, io: Io): void {
  for (const { name, status, description, example } of VERBS) {
    const command = program
      .command(`${name} <id...>`)
      .description(description)
      .option('--note <text>', `kept in the history; at most ${count(LONGEST_NOTE, 'character')}`)
      .option('--group', "every finding of each finding's group")
      .action((ids: string[], flags: Flags) =>
        withApp(command, io, WITHOUT_VENDOR, ({ context }) => print(io, decide(context, ids, status, flags))),
      );
    addExamples(command, `${name} 9f2c41d0 --group --note "${example}"`);
  }
}

/** Answers what to tell the person. */
function decide(context: Context, ids: string[], status: Status, { note, group = false }: Flags): string {
  const findings = ids.map((id) => findingNamed(context.store, id));
  try {
    const changed = triage(context, { findings, wholeGroup: group, status, note });
    if (changed > 0) return `${count(changed, 'finding is', 'findings are')} now ${status}.`;
    return `Already ${status}; ${note?.trim() ? 'the note was added' : 'nothing changed'}.`;
  } catch (error) {
    throw error instanceof TriageRefused ? new UsageError(error.message) : error;
  }
}
