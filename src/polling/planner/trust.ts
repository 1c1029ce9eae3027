import { z } from 'zod';
import { defineSlot, field } from '../../db/slot.ts';
import type { SourceName } from '../../findings/finding.ts';
import { isRefusal } from '../../vendor/failure.ts';
import { sourceOf } from '../../vendor/sources/registry.ts';
import type { PollingContext } from '../context.ts';
import { type List, streamOf } from '../tracker/list.ts';
import type { Assumption } from '../tracker/method.ts';
import type { Conditions } from '../tracker/roles.ts';
import { afterMiss, isDistrusted, isProven, UNTRIED } from '../tracker/trust.ts';
import { pagingOf } from './paging.ts';

const storedTrust = z
  .object({
    heldAt: field.optionalAmount,
    failedAt: field.optionalAmount,
    missedAt: field.optionalAmount,
    misses: field.amount,
  })
  .catch(UNTRIED);
/** By key id, and for staff hosts by operation too. `hasOwnDates`: the window has shown an old-dated row, so its dates are not the day of indexing. */
const trustSlot = defineSlot(
  'trust',
  z.object({ window: storedTrust, dates: storedTrust, isRefusalTold: field.flag, hasOwnDates: field.flag }),
);

const DOUBTS: Record<Assumption, { title: string; advice: string }> = {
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

/** What holds of a domain's lists need not hold of a host's, which the vendor is asked for in another way. */
export function trustOf({ db, settings }: PollingContext, source: SourceName) {
  const { follows, operation } = sourceOf(source);
  return trustSlot(db, settings.keyId, ...(follows ? [operation] : []));
}

export function usesDates(context: PollingContext, source: SourceName): boolean {
  if (!context.settings.probe || !sourceOf(source).methods.includes('recent')) return false;
  return !isDistrusted(trustOf(context, source).get().dates, context.clock.now());
}

export function conditionsOf(context: PollingContext, source: SourceName): Conditions {
  return {
    now: context.clock.now(),
    mayProbe: context.settings.probe,
    window: trustOf(context, source).get().window,
    usesDates: usesDates(context, source),
    paging: pagingOf(context, { source, method: 'read' }),
  };
}

export function recordHeld(context: PollingContext, source: SourceName, assumption: Assumption): void {
  const heldAt = context.clock.now();
  trustOf(context, source).update((trust) => ({ ...trust, [assumption]: { ...trust[assumption], heldAt } }));
}

export function recordMiss(
  context: PollingContext,
  source: SourceName,
  assumption: Assumption,
  isSure: boolean,
): void {
  const slot = trustOf(context, source);
  const now = context.clock.now();
  const before = slot.get()[assumption];
  const after = afterMiss(before, isSure, now);
  slot.update((trust) => ({ ...trust, [assumption]: after }));
  // A vendor that never bears an assumption out is not reported again each week.
  const isNews = isDistrusted(after, now) && (before.failedAt === null || isProven(before));
  const detail = sourceOf(source).follows && 'This holds for staff hosts only.';
  if (isNews) context.note({ key: `distrust/${assumption}`, ...DOUBTS[assumption], detail });
}

/** Once the same list's other streams are seen to work, so that it is not said beside a refusal of everything. */
export function noteRefusedWindow(context: PollingContext, lists: List[]): void {
  const slot = trustSlot(context.db, context.settings.keyId);
  const failure = lists
    .filter((list) => list.checkedAt !== null && list.failure === null)
    .map(({ streams }) => streamOf(streams, 'window')?.failure ?? null)
    .find(isRefusal);
  if (!failure || slot.get().isRefusalTold) return;
  context.db.write(() => {
    slot.update((trust) => ({ ...trust, isRefusalTold: true }));
    context.note({
      key: 'off/window',
      title: "The vendor's last leaks are refused, so stealer rows are found by counting",
      detail: failure.message,
      advice: 'Fresh rows are found about as fast, and old-dated ones more slowly: see "leakbell plan".',
    });
  });
}
