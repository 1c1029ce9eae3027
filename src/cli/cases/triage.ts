import type { Command } from 'commander';
import type { Context } from '../../app/context.ts';
import type { Io } from '../../app/io.ts';
import { count, listSome, number } from '../../base/text/wording.ts';
import { caseIdOf, caseName } from '../../cases/case.ts';
import { LONGEST_NOTE } from '../../cases/refusal.ts';
import type { Decision, Triaged, TriageTarget } from '../../cases/triage.ts';
import { triage } from '../../cases/triage.ts';
import type { Status } from '../../findings/finding.ts';
import { isClosed } from '../../findings/finding.ts';
import type { Actor } from '../../targets/actor.ts';
import { addExamples } from '../examples.ts';
import { AS_OPTION, actorNamed, findingNamed, groupNamed } from '../named.ts';
import { print } from '../output.ts';
import { withDatabase } from '../with-database.ts';

const VERBS: { name: string; status: Status; description: string; example: string }[] = [
  {
    name: 'ack',
    status: 'acknowledged',
    description: 'mark cases or findings as being worked on',
    example: 'Ticket 4711',
  },
  {
    name: 'resolve',
    status: 'resolved',
    description: 'close cases or findings as dealt with',
    example: 'Password reset',
  },
  {
    name: 'dismiss',
    status: 'dismissed',
    description: 'close cases or findings as needing no action',
    example: 'Test account',
  },
  { name: 'reopen', status: 'open', description: 'open cases or findings again', example: 'Still in use' },
];

interface Flags {
  note?: string;
  group?: boolean;
  as?: string;
}

export function registerTriage(program: Command, io: Io): void {
  for (const { name, status, description, example } of VERBS) {
    const command = program
      .command(`${name} <id...>`)
      .description(description)
      .option('--note <text>', `kept in the history; at most ${count(LONGEST_NOTE, 'character')}`)
      .option(
        '--group',
        "every finding of each finding's group; also takes a group's key or a pager's dedup_key",
      )
      .option(...AS_OPTION)
      .action((ids: string[], { note, group = false, as }: Flags) => {
        const actor = actorNamed(as);
        return withDatabase(command, io, {}, async (context) => {
          const targets = ids.map((id) => targetNamed(context, actor, id, group));
          const decision = { targets, status, note };
          const results = await triage(context, actor, decision);
          const ofCases = results.filter(({ isWhole }) => isWhole);
          const ofFindings = results.filter(({ isWhole }) => !isWhole);
          const lines = [
            ...ofCases.map((result) => caseOutcome(result, decision)),
            ofFindings.length > 0 && findingsOutcome(ofFindings, decision),
            group && beyondCase(ofFindings, ids.length),
            status !== 'open' && leftOpen(results, name),
          ];
          print(io, lines.filter(Boolean).join('\n'));
        });
      });
    addExamples(command, `${name} C-12 --note "${example}"`, `${name} 9f2c41d0 --as analyst-1`);
  }
}

function targetNamed(context: Context, actor: Actor, typed: string, asGroup: boolean): TriageTarget {
  const isMany = asGroup || caseIdOf(typed) !== null;
  return isMany ? groupNamed(context, actor, typed) : { finding: findingNamed(context, actor, typed) };
}

function unchanged({ note }: Decision): string {
  return note?.trim() ? 'the note was added' : 'nothing changed';
}

function caseOutcome({ before, after, changed }: Triaged, decision: Decision): string {
  const name = caseName(after.id);
  const findings = changed > 0 ? `, with ${count(changed, 'finding')}` : '';
  if (after.status === decision.status) {
    const isSame = before.status === after.status && changed === 0;
    return isSame
      ? `${name} is already ${after.status}; ${unchanged(decision)}.`
      : `${name} is now ${after.status}${findings}.`;
  }
  return isClosed(after.status)
    ? `${name} is ${after.status} and stays so; ${unchanged(decision)}. "leakbell reopen ${name}" opens it again.`
    : `${name} stays ${after.status}, since findings joined it meanwhile. ${count(changed, 'is', 'are')} now ${decision.status}.`;
}

function findingsOutcome(results: Triaged[], decision: Decision): string {
  const changed = results.reduce((sum, result) => sum + result.changed, 0);
  return changed > 0
    ? `${count(changed, 'finding is', 'findings are')} now ${decision.status}.`
    : `Already ${decision.status}; ${unchanged(decision)}.`;
}

/** @param named how many ids were typed, each of which a person may have taken for one case */
function beyondCase(results: Triaged[], named: number): string | false {
  const shares = results
    .filter(({ changed }) => changed > 0)
    .map(
      ({ after, changed }) =>
        `${number(changed)} in ${caseName(after.id)}${after.history ? ' (history)' : ''}`,
    );
  return (
    results.length > named &&
    shares.length > 0 &&
    `--group reaches beyond the case: it changed ${listSome(shares, 5)}. A case's id takes that case alone.`
  );
}

// An alert shows one finding's id for a whole case, so closing that id looks like closing the alert.
function leftOpen(results: Triaged[], verb: string): string | false {
  const cases = results.filter(({ leftOpen }) => leftOpen > 0);
  const open = cases.reduce((sum, { leftOpen }) => sum + leftOpen, 0);
  const names = cases.map(({ after }) => caseName(after.id));
  const [are, them] = open > 1 ? ['are', 'them'] : ['is', 'it'];
  return (
    open > 0 &&
    `${number(open)} more in ${listSome(names, 5)} ${are} open; "leakbell ${verb} ${names.slice(0, 5).join(' ')}" takes ${them} too.`
  );
}
