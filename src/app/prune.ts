import { DAY, utcDay } from '../base/time.ts';
import type { Uses } from './context.ts';
import { removeFindings } from './erasure/removal.ts';

const DELIVERED_KEPT = 30 * DAY;
const DAILY_COUNTS_KEPT = 31 * DAY;
/** Small enough that no poll or delivery waits long for the write lock. */
const FINDINGS_PER_TRANSACTION = 2000;

/** Removes findings past `retention`, the cases that this empties, and old delivered messages. Identities and undelivered messages stay. */
export async function prune(context: Uses<'store' | 'settings' | 'clock' | 'log' | 'signal'>): Promise<void> {
  const { store, settings, clock, log, signal } = context;
  const now = clock.now();
  const keptSince = now - settings.retentionMs;
  let removed = 0;
  for (;;) {
    const batch = store.write(() => {
      const seqs = store.retention.expired(keptSince, now, FINDINGS_PER_TRANSACTION);
      if (seqs.length > 0) store.retention.markPruned(keptSince);
      removeFindings(context, seqs);
      return seqs.length;
    });
    removed += batch;
    if (batch < FINDINGS_PER_TRANSACTION) break;
    await clock.sleep(10, signal);
  }
  store.write(() => {
    store.messages.removeDelivered(now - DELIVERED_KEPT);
    store.actions.removeSpent(now);
    store.retention.removeCounts(utcDay(now - DAILY_COUNTS_KEPT));
    for (const kept of [store.caseLog, store.alertLog, store.repeats]) kept.removeBefore(keptSince);
  });
  if (removed > 0) log.info({ findings: removed }, 'Pruned findings past their retention');
}
