import { type IdRange, inSlices, type Page, pageOf, type Reading } from '../db/slices.ts';
import { FilterRefused } from '../findings/filter-words.ts';
import { SEVERITIES } from '../findings/finding.ts';
import { caseIdsMatching } from '../findings/search.ts';
import { lastFindingSeq } from '../findings/seen-set.ts';
import { type Actor, mayKnow, type Reader, within } from '../targets/actor.ts';
import type { CaseSummary } from './case.ts';
import type { CaseContext } from './context.ts';
import type { CaseEvent } from './event.ts';
import { type CaseFilter, IN_PROGRESS, TO_DO } from './filter.ts';
import { type EventFilter, lastEventSeq, listEvents } from './history.ts';
import { countCases, iterateCases, newestCases, worstCases } from './list.ts';
import { asWork } from './organisations.ts';
import { scopedNote } from './scoped-note.ts';
import { summaryOf } from './summary.ts';
import { getCase, lastCaseId } from './table.ts';

/** For the worker's own process, which an alert may be waiting for. */
export const MOST_FINDINGS_READ = 5000;

/** Newest first. */
export function* listCases(context: CaseContext, actor: Actor, filter: CaseFilter): Generator<CaseSummary> {
  for (const one of iterateCases(context.db, asWork(context, within(actor, filter)))) {
    const summary = summaryOf(context, actor, one);
    if (summary) yield summary;
  }
}

/** Newest first, from before the case with this id. */
export async function casesPage(
  context: CaseContext & Reading,
  actor: Actor,
  typed: CaseFilter,
  limit: number,
  before = Infinity,
): Promise<Page<CaseSummary>> {
  const filter = asWork(context, await withTextFound(context, actor, typed));
  const through = Math.min(before - 1, lastCaseId(context.db));
  const read = (slice: IdRange, most: number) =>
    newestCases(context.db, { ...filter, afterId: slice.after, throughId: slice.through }, most);
  const whole = { after: 0, through };
  const rows = isIndexed(filter)
    ? read(whole, limit + 1)
    : await inSlices(context, 'cases', whole, 'newest', limit + 1, read);
  const { items, next } = pageOf(rows, limit, ({ id }) => id);
  return { items: items.flatMap((one) => summaryOf(context, actor, one) ?? []), next };
}

/** Oldest first, from after the event with this `seq`. `next` is never null, since more will come. */
export async function eventsPage(
  context: CaseContext & Reading,
  actor: Actor,
  { types, ...typed }: CaseFilter & Pick<EventFilter, 'types'>,
  limit: number,
  after = 0,
): Promise<{ items: CaseEvent[]; next: number }> {
  const whole = { after, through: lastEventSeq(context.db) };
  if (after > whole.through)
    throw new FilterRefused('after lies beyond the last event, so it is from another database.');
  const filter = await withTextFound(context, actor, typed);
  const read = (slice: IdRange, most: number) =>
    listEvents(context.db, { ...filter, types, afterSeq: slice.after, throughSeq: slice.through }, most);
  const isFew = filter.organisations || filter.caseId;
  const items = isFew ? read(whole, limit) : await inSlices(context, 'events', whole, 'oldest', limit, read);
  return { items: asKnownTo(context, actor, items), next: items[limit - 1]?.seq ?? whole.through };
}

export function asKnownTo(context: CaseContext, actor: Actor, events: CaseEvent[]): CaseEvent[] {
  return events.map((event) => ({ ...event, note: scopedNote(context, actor, event) }));
}

function isIndexed({ organisations, caseId, caseIds, overdueAt, owner }: CaseFilter): boolean {
  return [organisations, caseId, caseIds, overdueAt, owner].some((condition) => condition !== undefined);
}

/** The filter within the actor's scope, with the cases that hold its text in place of that text. */
export async function withTextFound(
  context: CaseContext & Reading,
  actor: Actor,
  typed: CaseFilter,
): Promise<CaseFilter> {
  const { text, ...filter } = within(actor, typed);
  if (text === undefined) return filter;
  const { domains, organisations, kinds } = filter;
  const found = await inSlices(
    context,
    'findings',
    { after: 0, through: lastFindingSeq(context.db) },
    'newest',
    Infinity,
    (slice) =>
      caseIdsMatching(context.db, {
        text,
        domains,
        organisations,
        kinds,
        afterSeq: slice.after,
        throughSeq: slice.through,
      }),
  );
  return { ...filter, caseIds: [...new Set(found)] };
}

/** Another organisation's case is as unknown as one that does not exist. */
export function caseOf(context: CaseContext, actor: Actor, id: number): CaseSummary | null {
  const one = getCase(context.db, id);
  return one && mayKnow(actor, one.organisation) ? summaryOf(context, actor, one) : null;
}

/** As far as a channel may hear of it. */
export function caseSummary(context: CaseContext, reader: Reader, id: number): CaseSummary | null {
  const one = getCase(context.db, id);
  return one ? summaryOf(context, reader, one) : null;
}

/** The worst first, and then the oldest. */
export function caseQueue(
  context: CaseContext,
  reader: Reader,
  name: 'toDo' | 'inProgress',
  most: number,
): { total: number; shown: CaseSummary[] } {
  const filter = within(reader, name === 'toDo' ? TO_DO : IN_PROGRESS);
  const cases = worstCases(context.db, filter, 'ASC', most);
  return {
    total: countCases(context.db, { severities: [...SEVERITIES], ...filter }),
    shown: cases.flatMap((one) => summaryOf(context, reader, one) ?? []),
  };
}
