import type { Command } from 'commander';
import { followDecisions } from '../../accounts/marking.ts';
import type { Context } from '../../app/context.ts';
import type { Io } from '../../app/io.ts';
import { count, listSome, number } from '../../base/text/wording.ts';
import { caseIdOf, caseName } from '../../cases/case.ts';
import { LONGEST_NOTE } from '../../cases/refusal.ts';
import type { Decision, Triaged, TriageTarget } from '../../cases/triage.ts';
import { triage } from '../../cases/triage.ts';
import type { Status } from '../../findings/finding.ts';
import type { Actor } from '../../targets/actor.ts';
import { addExamples } from '../examples.ts';
import { AS_OPTION, actorNamed, caseNamed, findingNamed } from '../named.ts';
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
  as?: string;
}

export function registerTriage(program: Command, io: Io): void {
  for (const { name, status, description, example } of VERBS) {
    const command = program
      .command(`${name} <id...>`)
      .description(description)
      .option('--note <text>', `kept in the history; at most ${count(LONGEST_NOTE, 'character')}`)
      .option(...AS_OPTION)
      .action((ids: string[], { note, as }: Flags) => {
        const actor = actorNamed(as);
        return withDatabase(command, io, {}, (context) => {
          const targets = ids.map((id) => targetNamed(context, actor, id));
          const decision = { targets, status, note };
          const results = triage(context, actor, decision);
          followDecisions(context);
          const ofCases = results.filter(({ isWhole }) => isWhole);
          const ofFindings = results.filter(({ isWhole }) => !isWhole);
          const lines = [
            ...ofCases.map((result) => caseOutcome(result, decision)),
            ofFindings.length > 0 && findingsOutcome(ofFindings, decision),
            status !== 'open' && leftOpen(results, name),
          ];
          print(io, lines.filter(Boolean).join('\n'));
        });
      });
    addExamples(command, `${name} C-12 --note "${example}"`, `${name} 9f2c41d0 --as analyst-1`);
  }
}

function targetNamed(context: Context, actor: Actor, typed: string): TriageTarget {
  return caseIdOf(typed) === null
    ? { finding: findingNamed(context, actor, typed) }
    : { caseId: caseNamed(context, actor, typed).id };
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
  return `${name} is ${after.status} and stays so; ${unchanged(decision)}. "leakbell reopen ${name}" opens it again.`;
}

function findingsOutcome(results: Triaged[], decision: Decision): string {
  const changed = results.reduce((sum, result) => sum + result.changed, 0);
  return changed > 0
    ? `${count(changed, 'finding is', 'findings are')} now ${decision.status}.`
    : `Already ${decision.status}; ${unchanged(decision)}.`;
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
