import type { Command } from 'commander';
import {
  closingWarnings,
  contradictionIn,
  followDecisions,
  type Marking,
  markAccounts,
} from '../../accounts/marking.ts';
import { narrowedTo, searchOf } from '../../accounts/search.ts';
import { leftPhrase, namePhrase } from '../../accounts/wording.ts';
import type { Context } from '../../app/context.ts';
import type { Io } from '../../app/io.ts';
import { groupBy } from '../../base/group-by.ts';
import { dotted } from '../../base/text/phrases.ts';
import { count, listSome, number } from '../../base/text/wording.ts';
import { blockingPhrase } from '../../cases/blocklist.ts';
import { caseIdOf, caseName } from '../../cases/case.ts';
import { caseOf } from '../../cases/queries.ts';
import { LONGEST_NOTE } from '../../cases/refusal.ts';
import { type Decision, type Triaged, type TriageTarget, triage } from '../../cases/triage.ts';
import type { Status } from '../../findings/finding.ts';
import type { Actor } from '../../targets/actor.ts';
import { UsageError } from '../errors.ts';
import { addExamples } from '../examples.ts';
import { filterOptions, listOption, withFilterFlags } from '../listing/filters.ts';
import { AS_OPTION, accountNamed, accountOption, actorNamed, caseNamed, findingNamed } from '../named.ts';
import { print } from '../output.ts';
import { withDatabase } from '../with-database.ts';
import { type CaseFlags, caseOptions } from './filters.ts';
import { triageByFilter } from './triage-filter.ts';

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
    description: 'close cases, accounts or findings as dealt with',
    example: 'Password reset',
  },
  {
    name: 'dismiss',
    status: 'dismissed',
    description: 'close cases, accounts or findings as needing no action',
    example: 'Test account',
  },
  {
    name: 'reopen',
    status: 'open',
    description: 'open cases, accounts or findings again',
    example: 'Still in use',
  },
];

type Flags = CaseFlags & { note?: string; as?: string; account?: string[]; yes?: boolean };

export function registerTriage(program: Command, io: Io): void {
  for (const { name, status, description, example } of VERBS) {
    const command = program
      .command(`${name} [id...]`)
      .description(description)
      .option('--note <text>', `kept in the history; at most ${count(LONGEST_NOTE, 'character')}`)
      .option(...AS_OPTION)
      .action((ids: string[], flags: Flags) => withFilterFlags(() => run(command, io, status, ids, flags)));
    const examples = [`${name} C-12 --note "${example}"`, `${name} 9f2c41d0 --as analyst-1`];
    if (status !== 'acknowledged') {
      command.addOption(accountOption('only this account, in the given cases or else in every case'));
      examples.push(`${name} C-12 --account a.user@example.com`);
    }
    if (status === 'open') command.addOption(listOption('--org <keys>', 'the organisation of the account'));
    else {
      for (const option of [...filterOptions(), ...caseOptions()]) command.addOption(option);
      command.option('--yes', 'with filters in place of ids: do it, and do not only show it');
      examples.push(`${name} --baseline --severity low --yes`);
    }
    addExamples(command, ...examples);
  }
}

function run(command: Command, io: Io, status: Status, ids: string[], flags: Flags): Promise<void> {
  const { note, as, account: names, yes = false, ...filters } = flags;
  const actor = actorNamed(as);
  const use = (work: (context: Context) => void | Promise<void>) => withDatabase(command, io, {}, work);
  const hasFilter = Object.keys(filters).length > 0;

  if (names && status !== 'acknowledged') {
    const { org, ...others } = filters;
    if (Object.keys(others).length > 0) throw new UsageError('--account takes --org, but no other filter.');
    return use((context) =>
      print(io, triageAccounts(context, actor, ids, org, { names, status, note }).join('\n')),
    );
  }
  if (ids.length > 0 && hasFilter) throw new UsageError('Give ids or filters, not both.');
  if (ids.length > 0)
    return use((context) => print(io, triageIds(context, actor, ids, command.name(), { status, note })));
  // An unset shell variable must not pass for "every case".
  if (!hasFilter || status === 'open' || filters.text?.trim() === '')
    throw new UsageError(`Say what to ${command.name()}. "leakbell ${command.name()} --help" shows how.`);
  return use((context) => triageByFilter(io, context, actor, filters, { status, note, yes }));
}

function triageIds(
  context: Context,
  actor: Actor,
  ids: string[],
  verb: string,
  { status, note }: Omit<Decision, 'targets'>,
): string {
  const decision = { targets: ids.map((id) => targetNamed(context, actor, id)), status, note };
  const results = triage(context, actor, decision);
  followDecisions(context);
  const ofCases = results.filter(({ isWhole }) => isWhole);
  const ofFindings = results.filter(({ isWhole }) => !isWhole);
  const lines = [
    ...ofCases.map((result) => caseOutcome(result, decision)),
    ofFindings.length > 0 && findingsOutcome(ofFindings, decision),
    status !== 'open' && leftOpen(results, verb),
    ...results.map(({ after }) => blockingPhrase(context, after.id)),
    ...(status === 'resolved'
      ? closingWarnings(context, actor, results).map((text) => `Warning: ${text}`)
      : []),
  ];
  return lines.filter(Boolean).join('\n');
}

/**
 * Marks accounts in each of the cases, or with no id in every case, in one transaction. Answers the lines to print.
 * @param org which organisations are meant, where several have an account of that name
 */
function triageAccounts(
  context: Context,
  actor: Actor,
  ids: string[],
  org: string[] | undefined,
  { names, status, note }: Omit<Marking, 'caseId'>,
): string[] {
  const { organisations } = searchOf(context, actor, { org });
  const caseIds = [...new Set(ids.map((id) => caseNamed(context, actor, id).id))];
  const results = context.db.write(() =>
    (caseIds.length > 0 ? caseIds : [undefined]).flatMap((caseId) => {
      const meant = names.map((name) => accountNamed(context, actor, name, { organisations, caseId }));
      return [...groupBy(meant, ({ organisation }) => organisation)].map(([organisation, own]) => {
        const marking = { names: own.map(({ name }) => name), caseId, status, note };
        return { caseId, ...markAccounts(context, narrowedTo(actor, [organisation]), marking) };
      });
    }),
  );
  return results.flatMap(({ caseId, accounts, triaged }) => {
    const where = caseId === undefined ? '' : ` in ${caseName(caseId)}`;
    const warning = status === 'resolved' && contradictionIn(accounts);
    return [
      ...accounts.map((account) => `${namePhrase(account)} is ${account.state}${where}.`),
      ...triaged.flatMap(({ after }) => {
        const one = caseOf(context, actor, after.id);
        return one ? `${caseName(one.id)}: ${dotted(one.status, leftPhrase(one))}` : [];
      }),
      ...(warning ? [`Warning: ${warning}`] : []),
    ];
  });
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
