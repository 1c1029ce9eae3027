import { z } from 'zod';
import { DAY, happenedWithin, isNear } from '../base/time.ts';
import { defineSlot, field } from '../db/slot.ts';
import type { SourceName } from '../findings/finding.ts';
import type { Operation } from '../vendor/client/gate.ts';
import { isRefusal } from '../vendor/failure.ts';
import { domainsOfKey } from '../vendor/keys.ts';
import { emptyRepliesOf } from '../vendor/quotas/credits.ts';
import { sourceOf } from '../vendor/sources/registry.ts';
import type { Check, SourcePage } from '../vendor/sources/source.ts';
import type { PollingContext } from './context.ts';
import { isByArrival, type List } from './tracker/list.ts';
import type { Paging, Query } from './tracker/requests.ts';
import { EMPTY_AFTER } from './tracker/suspects.ts';
import type { VendorFacts } from './tracker/tracking.ts';
import { type Assumption, isDistrusted, isProven, UNTRIED, type VendorTrust } from './tracker/trust.ts';

// What all lists have learned about the vendor.

/**
 * By key id and operation. `hasEnded`: a page past the first was empty. `servedAt`: when a reply last held rows.
 * `emptiedAt`: when a list was found to have lost its rows, if no reply has held any since.
 */
const servedSlot = defineSlot(
  'served',
  z.object({
    largestPage: field.amount,
    highestPage: field.amount,
    isCut: field.flag,
    hasEnded: field.flag,
    ruledOutAt: field.optionalAmount,
    servedAt: field.optionalAmount,
    emptiedAt: field.optionalAmount,
  }),
);

const storedTrust = z
  .object({ heldAt: field.optionalAmount, failedAt: field.optionalAmount, missedAt: field.optionalAmount })
  .catch(UNTRIED);
/** By key id, and for staff hosts by operation too. */
const trustSlot = defineSlot(
  'trust',
  z.object({ window: storedTrust, dates: storedTrust, isRefusalTold: field.flag, hasOwnDates: field.flag }),
);

/** By source: the identifying fields that its rows have had. */
const fieldsSlot = defineSlot('fields', z.object({ names: field.listOf(z.string()) }));

const DISTRUST: Record<Assumption, { title: string; advice: string }> = {
  window: {
    title: "The vendor's last leaks left out a fresh row, so they are no longer relied on",
    advice:
      'Nothing was missed. The counts now lead, and find an old-dated row more slowly: see "leakbell plan". Last leaks get another try in a week.',
  },
  dates: {
    title: 'The vendor does not keep to date ranges, so they are no longer relied on',
    advice:
      'Nothing was missed. A change in a long list now costs more credits: see "leakbell plan". Date ranges get another try in a week.',
  },
};

export function factsOf(context: PollingContext, source: SourceName): VendorFacts {
  const now = context.clock.now();
  const { checks, takesDates = false } = sourceOf(source);
  const trust = trustOf(context, source).get();
  const areDatesKept = takesDates && !isDistrusted(trust.dates, now);
  const mayProbe = context.settings.probe;
  const pagings = new Map<boolean, Paging>();
  return {
    now,
    mayProbe,
    trust,
    takesDates: areDatesKept,
    usesDates: areDatesKept && mayProbe && checks.includes('recent'),
    pagingOf(check) {
      const paging = pagings.get(isByArrival(check)) ?? pagingOf(context, source, check);
      pagings.set(isByArrival(check), paging);
      return paging;
    },
  };
}

export function operationOf(source: SourceName, check: Check): Operation {
  return isByArrival(check) ? 'last-leaks' : sourceOf(source).operation;
}

function servedTo({ db, settings }: PollingContext, source: SourceName, check: Check) {
  return servedSlot(db, settings.key.id, operationOf(source, check));
}

export function pagingOf(context: PollingContext, source: SourceName, check: Check): Paging {
  const { hasEnded, ruledOutAt, largestPage, highestPage, isCut } = servedTo(context, source, check).get();
  return {
    largestPage,
    highestPage,
    isCut,
    maxPageSize: sourceOf(source).maxPageSize,
    isEndless: !hasEnded && happenedWithin(ruledOutAt, DAY, context.clock.now()),
    emptyReplies: emptyRepliesOf(context, operationOf(source, check)),
  };
}

/** When the source's own operation last sent any rows. */
export function lastServedAt(context: PollingContext, source: SourceName): number | null {
  return servedTo(context, source, 'read').get().servedAt;
}

export function recordEmptied(context: PollingContext, source: SourceName): void {
  servedTo(context, source, 'read').update((served) => ({ ...served, emptiedAt: context.clock.now() }));
}

/** While this holds, an empty reply proves nothing, also for a list that has too few rows to show the fault itself. */
export function isVendorEmptied(context: PollingContext, source: SourceName): boolean {
  const { emptiedAt } = servedTo(context, source, 'read').get();
  return emptiedAt !== null && isNear(emptiedAt, EMPTY_AFTER, context.clock.now());
}

/** @param isNextPage the reply follows on from the page before it, in a read */
export function recordServed(
  context: PollingContext,
  { source, check, limit, page }: Query & { source: SourceName; check: Check },
  rows: number,
  isNextPage: boolean,
): void {
  const slot = servedTo(context, source, check);
  const before = slot.get();
  const { largestPage, highestPage, isCut, hasEnded } = before;
  if (rows === 0) {
    if (page > 1 && !hasEnded) slot.set({ ...before, hasEnded: true });
    return;
  }
  const showsCut = isNextPage && limit === largestPage && limit < sourceOf(source).maxPageSize;
  slot.set({
    ...before,
    largestPage: Math.max(largestPage, rows),
    highestPage: Math.max(highestPage, page),
    isCut: rows <= largestPage && (isCut || showsCut),
    servedAt: context.clock.now(),
    emptiedAt: null,
  });
}

/** Where pages past the end are never empty, one list's false hits save all the others theirs. */
export function recordRuledOut(context: PollingContext, source: SourceName, check: Check): void {
  servedTo(context, source, check).update((served) => ({ ...served, ruledOutAt: context.clock.now() }));
}

/** The identifying fields that the source's rows have had, and that no row of this page has. */
export function missingFields(
  { db }: PollingContext,
  source: SourceName,
  { fields = [] }: SourcePage,
): string[] {
  return fieldsSlot(db, source)
    .get()
    .names.filter((name) => !fields.includes(name));
}

export function recordFields({ db }: PollingContext, source: SourceName, page: SourcePage): void {
  const slot = fieldsSlot(db, source);
  const { names } = slot.get();
  const added = (page.fields ?? []).filter((name) => !names.includes(name));
  if (added.length > 0 && !page.sandbox) slot.set({ names: [...names, ...added] });
}

/** What holds of a domain's lists need not hold of a host's, which the vendor is asked for in another way. */
function trustOf({ db, settings }: PollingContext, source: SourceName) {
  const { follows, operation } = sourceOf(source);
  return trustSlot(db, settings.key.id, ...(follows ? [operation] : []));
}

/** Also says so when an assumption has failed. Call it inside `write`. */
export function saveTrust(context: PollingContext, source: SourceName, trust: VendorTrust): void {
  const slot = trustOf(context, source);
  const before = slot.get();
  slot.set({ ...before, ...trust });
  for (const assumption of ['window', 'dates'] as const) {
    const former = before[assumption];
    // A vendor that never bears an assumption out is not reported again each week.
    const isNews =
      trust[assumption].failedAt !== former.failedAt && (former.failedAt === null || isProven(former));
    const detail = sourceOf(source).follows && 'This holds for staff hosts only.';
    if (isNews)
      context.note({
        key: `distrust/${assumption}`,
        ...DISTRUST[assumption],
        detail,
        domains: domainsOfKey(context.settings),
      });
  }
}

/** Once the same list's other checks are seen to work, so that it is not said beside a refusal of everything. */
export function noteRefusedWindow(context: PollingContext, lists: List[]): void {
  const slot = trustSlot(context.db, context.settings.key.id);
  const failure = lists
    .filter((list) => list.checkedAt !== null && list.failure === null)
    .map(({ state }) => state.tasks.window?.failure ?? null)
    .find(isRefusal);
  if (!failure || slot.get().isRefusalTold) return;
  context.db.write(() => {
    slot.update((trust) => ({ ...trust, isRefusalTold: true }));
    context.note({
      key: 'off/window',
      domains: domainsOfKey(context.settings),
      title: "The vendor's last leaks are refused, so stealer rows are found by counting",
      detail: failure.message,
      advice: 'Fresh rows are found about as fast, and old-dated ones more slowly: see "leakbell plan".',
    });
  });
}
