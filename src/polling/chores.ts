import { z } from 'zod';
import { DAY, HOUR, happenedWithin } from '../base/time.ts';
import { defineSlot, field } from '../db/slot.ts';
import { domainTarget } from '../targets/target.ts';
import { PlanError } from '../vendor/client/errors.ts';
import { slotOfKey } from '../vendor/keys.ts';
import { balanceOf, mayLookForReset } from '../vendor/quotas/credits.ts';
import { emptiesAwaitingTest } from '../vendor/quotas/ledger.ts';
import { fetchWatchlist, lookalikeDomains, unlistedDomains, watchlistSlot } from '../vendor/watchlist.ts';
import { bestEffort, type Chore, type Polling } from './polling.ts';
import { listAt, listKeyFor } from './watched.ts';

// The requests that are no list's: reading the credit counter, and the vendor's watchlist.

/** By key id: when the credit counter was read for its own sake. */
const counterChecksSlot = defineSlot(
  'counter-checks',
  z.object({ tests: field.listOf(field.amount), failedAt: field.amount }),
);

// Empty replies carry no counter, so a quiet worker has to spend a credit to learn it: to see whether
// those replies were free, and whether the quota has reset.

const PROBED_OPERATIONS = ['corporate', 'consumer', 'last-leaks', 'breaches', 'username'];
const TESTS_PER_DAY = 6;

/** Once at least `empties` replies of unknown cost have come since the last counter. */
export function nextCostTest(polling: Polling, empties: number): Chore | undefined {
  const now = polling.clock.now();
  const { ledger, spendable } = balanceOf(polling, 'daily');
  if (spendable < 1 || emptiesAwaitingTest(ledger, PROBED_OPERATIONS, now) < empties) return undefined;
  const { tests, failedAt } = counterChecksSlot(polling.db, polling.settings.key.id).get();
  const today = tests.filter((time) => happenedWithin(time, DAY, now));
  if (today.length >= TESTS_PER_DAY || Math.abs(now - failedAt) < HOUR) return undefined;
  return async () => {
    counterChecksSlot(polling.db, polling.settings.key.id).update((checks) => ({
      ...checks,
      tests: [...today, now],
    }));
    await readCounter(polling);
  };
}

/** For when work is waiting for credits. */
export function nextResetCheck(polling: Polling, askedAt: number | null): Chore | undefined {
  const now = polling.clock.now();
  const { failedAt } = counterChecksSlot(polling.db, polling.settings.key.id).get();
  const isResting = Math.abs(now - failedAt) < HOUR && (askedAt === null || failedAt >= askedAt);
  if (isResting || !mayLookForReset(balanceOf(polling, 'daily'), now, askedAt)) return undefined;
  return () => readCounter(polling);
}

async function readCounter(polling: Polling): Promise<void> {
  const { client, settings, clock } = polling;
  const [query = ''] = settings.key.domains;
  const reply = await bestEffort(polling, 'Reading the credit counter', () =>
    client.lookalikes({ limit: 1 }).catch((error: unknown) => {
      if (error instanceof PlanError) return client.stats({ query, metric: 'corporate_count' });
      throw error;
    }),
  );
  if (typeof reply?.remaining !== 'number')
    counterChecksSlot(polling.db, settings.key.id).update((checks) => ({ ...checks, failedAt: clock.now() }));
}

/** Daily, and whenever a person asks for a poll while a domain is missing from the list. */
export function nextWatchlistCheck(polling: Polling, askedAt: number | null): Chore | undefined {
  const { settings, budget, clock } = polling;
  const slot = slotOfKey(watchlistSlot, polling);
  const { triedAt, nextAt } = slot.get();
  const isDue = clock.now() >= nextAt || clock.now() < triedAt;
  const isAsked = askedAt !== null && triedAt < askedAt && unlistedDomains(polling).length > 0;
  if (!settings.sources.lookalikes || !(isDue || isAsked) || !budget.allows('daily', 'poll'))
    return undefined;
  const [domain] = lookalikeDomains(settings);
  if (domain === undefined) return undefined;
  const lookalikes = listAt(polling, listKeyFor(settings, 'lookalikes', domainTarget(domain)));
  if (!lookalikes.checkedAt || lookalikes.failure) return undefined;

  return async () => {
    const reply = await bestEffort(polling, 'The watchlist check', () => fetchWatchlist(polling.client));
    const now = clock.now();
    slot.update((before) => ({
      triedAt: now,
      nextAt: now + (reply ? DAY : HOUR),
      listed: reply ? reply.listed : before.listed,
      askedAbout: reply ? [...settings.key.domains] : before.askedAbout,
    }));
  };
}
