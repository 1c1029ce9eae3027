import type { Command } from 'commander';
import type { Context } from '../app/context.ts';
import type { Io } from '../app/io.ts';
import type { App } from '../app/wiring.ts';
import { shown } from '../base/text/phrases.ts';
import { count } from '../base/text/wording.ts';
import { caseName } from '../cases/case.ts';
import type { Actor } from '../targets/actor.ts';
import { getTelling } from '../tell/table.ts';
import { type PersonOutcome, previewNotices, sendNotices, type TellRef } from '../tell/tell.ts';
import { CommandFailure } from './errors.ts';
import { addExamples } from './examples.ts';
import { AS_OPTION, accountOption, actorNamed, caseNamed } from './named.ts';
import { print } from './output.ts';
import { lastPreview } from './previews.ts';
import { formatTable } from './table.ts';
import { useApp } from './with-app.ts';
import { configWithDatabase } from './with-database.ts';

interface Flags {
  yes?: boolean;
  account?: string[];
  as?: string;
}

export function registerTell(program: Command, io: Io): void {
  const command = program
    .command('tell <id>')
    .description('print the notice for each exposed person of a case; --yes sends it')
    .addOption(accountOption('only this account'))
    .option('--yes', 'send it; after a preview, only to the people that it showed')
    .option(...AS_OPTION)
    .action((id: string, { yes = false, account, as }: Flags) => {
      const actor = actorNamed(as);
      return useApp(configWithDatabase(command, io, true), io, { logLevel: 'error' }, (app) => {
        const ref = { caseId: caseNamed(app.context, actor, id).id, accounts: account };
        return yes ? send(app, actor, ref, io) : preview(app.context, actor, ref, io);
      });
    });
  addExamples(command, 'tell C-12', 'tell C-12 --yes', 'tell C-12 --account a.user@example.com --yes');
}

async function preview(context: Context, actor: Actor, ref: TellRef, io: Io): Promise<void> {
  const { people, canSend, caution } = await previewNotices(context, actor, ref);
  const digests = people.flatMap(({ digest }) => digest ?? []);
  lastPreview(context.db, 'tell', ref.caseId).set(digests);
  for (const { account, state, remark, notice } of people) {
    print(io, `=== ${shown(account)}: ${state === 'planned' ? remark : `no mail: ${remark}`}`);
    io.stdout.write(notice ? `Subject: ${notice.subject}\n\n${notice.text}\n` : '\n');
  }
  if (people.length === 0) print(io, `No account is exposed in ${caseName(ref.caseId)}.`);
  if (people.some(({ notice }) => notice)) {
    const next =
      canSend && digests.length > 0 ? `Add --yes to mail ${count(digests.length, 'person', 'people')}.` : '';
    const copy = `Give each person their own text, and nobody else's.${canSend ? '' : ' With "tell" in the config, leakbell mails them.'}`;
    print(io, ...(caution ? [caution] : []), `Nothing was sent. ${next || copy}`);
  }
  failIfAny(
    people.filter(({ state }) => state === 'failed'),
    'could not be checked',
  );
}

async function send({ context, monitor }: App, actor: Actor, ref: TellRef, io: Io): Promise<void> {
  const { people } = await sendNotices(
    context,
    actor,
    ref,
    lastPreview(context.db, 'tell', ref.caseId).get(),
  );
  if (people.length === 0) return print(io, `No account is exposed in ${caseName(ref.caseId)}.`);
  if (people.some(({ state }) => state === 'queued')) await monitor.flush();
  const outcomes = people.map((person) => ({ ...person, ...deliveryOf(context, person) }));
  print(
    io,
    formatTable(
      ['account', 'outcome'],
      outcomes.map(({ account, outcome }) => [shown(account), outcome]),
    ),
  );
  failIfAny(
    outcomes.filter(({ isUndone }) => isUndone),
    'not told yet',
  );
}

function deliveryOf({ db }: Context, { state, remark, telling: id }: PersonOutcome) {
  if (id === undefined) return { outcome: `not sent: ${remark}`, isUndone: state === 'failed' };
  const { sentAt, message, dueAt } = getTelling(db, id) ?? {};
  if (sentAt) return { outcome: `sent ${remark}`, isUndone: false };
  if (message) return { outcome: 'waiting: "leakbell outbox" shows why', isUndone: true };
  if (dueAt) return { outcome: 'put off by the mail server; the worker will try again', isUndone: true };
  return { outcome: "not delivered: see the case's history", isUndone: true };
}

function failIfAny(people: PersonOutcome[], what: string): void {
  if (people.length > 0) throw new CommandFailure(`${count(people.length, 'person', 'people')} ${what}.`);
}
