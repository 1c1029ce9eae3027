import { hash } from 'node:crypto';
import { closingWarning, followDecisions } from '../../accounts/marking.ts';
import type { Context } from '../../app/context.ts';
import type { Io } from '../../app/io.ts';
import { count, listSome, number } from '../../base/text/wording.ts';
import { type CaseSummary, caseName } from '../../cases/case.ts';
import { listCases } from '../../cases/queries.ts';
import { checkedNote } from '../../cases/refusal.ts';
import { triage } from '../../cases/triage.ts';
import { defineSlot, field } from '../../db/slot.ts';
import { NOT_CLOSED, type Status } from '../../findings/finding.ts';
import type { Actor } from '../../targets/actor.ts';
import { CommandFailure } from '../errors.ts';
import { writeRows } from '../listing/formats.ts';
import { print } from '../output.ts';
import { type CaseFlags, caseFilterOfFlags } from './filters.ts';
import { caseFormats } from './formats.ts';

const ROWS_SHOWN = 50;
const CASES_PER_TRANSACTION = 200;
const PAUSE_MS = 10;

/** By the id of a system user: digests of their last preview's filter, and of the cases that it showed. */
const previewsSlot = defineSlot('triage-previews', field.byKey(field.text));

/** Shows the cases that a filter selects, or with `yes` gives them a status. */
export async function triageByFilter(
  io: Io,
  context: Context,
  actor: Actor,
  flags: CaseFlags,
  { status, note, yes }: { status: Status; note?: string; yes: boolean },
): Promise<void> {
  checkedNote(note);
  const filter = caseFilterOfFlags(context, actor, flags);
  // Finished work stays finished, unless the filter asks for it. Acknowledging never takes it up again.
  const statuses = (filter.statuses ?? NOT_CLOSED).filter((one) =>
    status === 'acknowledged' ? one === 'open' : one !== status,
  );
  const cases = [...listCases(context, actor, { ...filter, statuses })];
  if (cases.length === 0) return print(io, `No case that matches is left to be ${status}.`);

  const previews = previewsSlot(context.db, String(process.getuid?.() ?? 0));
  const asked = digestOf([status, Object.entries(flags).sort()]);
  const selected = digestOf(cases.map((one) => [one.id, one.severity, one.count]));
  const hasMoved = (previews.get()[asked] ?? selected) !== selected;
  await writeRows(io, caseFormats(context.clock.now).table, cases.slice(0, ROWS_SHOWN));
  if (cases.length > ROWS_SHOWN) print(io, `and ${number(cases.length - ROWS_SHOWN)} more`);

  if (yes && !hasMoved) {
    await decide(context, actor, cases, status, note);
    previews.set({});
    const contradicted = cases.filter(
      ({ id }) => status === 'resolved' && closingWarning(context, actor, id),
    );
    const names = contradicted.map(({ id }) => caseName(id));
    return print(
      io,
      `\n${count(cases.length, 'case is', 'cases are')} now ${status}.`,
      names.length > 0 &&
        `Warning: The directory shows that passwords in ${listSome(names, 5)} have not changed since they leaked, ` +
          'so those accounts stay exposed. "leakbell accounts" lists them.',
    );
  }
  previews.set({ [asked]: selected });
  if (yes)
    throw new CommandFailure(
      'These are not the cases of your preview, so nothing was changed. Look them over, then run this again.',
    );
  print(io, `\n${count(cases.length, 'case')} would be ${status}. Nothing was changed. Add --yes to do it.`);
}

/** In short transactions, so that no alert waits for it. */
async function decide(context: Context, actor: Actor, cases: CaseSummary[], status: Status, note?: string) {
  for (let start = 0; start < cases.length; start += CASES_PER_TRANSACTION) {
    if (start > 0) await context.clock.sleep(PAUSE_MS, context.signal);
    const targets = cases.slice(start, start + CASES_PER_TRANSACTION).map(({ id }) => ({ caseId: id }));
    triage(context, actor, { targets, status, note, isBulk: true });
    followDecisions(context);
  }
}

function digestOf(value: unknown): string {
  return hash('sha256', JSON.stringify(value)).slice(0, 16);
}
