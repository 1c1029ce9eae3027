import { pruneAlertLog } from '../alerts/outbox/alert-log.ts';
import { removeDelivered } from '../alerts/outbox/messages.ts';
import { DAY, utcDay } from '../base/time.ts';
import { pruneCaseLog } from '../cases/log.ts';
import { removeSpentActions } from '../directories/containment/action-table.ts';
import { pruneCounts } from '../findings/counts.ts';
import { expiredFindings, markPruned } from '../findings/retention.ts';
import { pruneRepeats } from '../reports/report/repeats.ts';
import type { Context } from './context.ts';
import { removeFindings } from './erasure/removal.ts';

const DELIVERED_KEPT = 30 * DAY;
const DAILY_COUNTS_KEPT = 31 * DAY;
/** Small enough that no poll or delivery waits long for the write lock. */
const FINDINGS_PER_TRANSACTION = 2000;

/** Removes findings past `retention`, the cases that this empties, and old delivered messages. Identities and undelivered messages stay. */
export async function prune(context: Context): Promise<void> {
  const { db, settings, clock, log, signal } = context;
  const now = clock.now();
  const keptSince = now - settings.retentionMs;
  let removed = 0;
  for (;;) {
    const batch = db.write(() => {
      const seqs = expiredFindings(db, keptSince, now, FINDINGS_PER_TRANSACTION);
      if (seqs.length > 0) markPruned(db, keptSince);
      removeFindings(context, seqs);
      return seqs.length;
    });
    removed += batch;
    if (batch < FINDINGS_PER_TRANSACTION) break;
    await clock.sleep(10, signal);
  }
  db.write(() => {
    removeDelivered(db, now - DELIVERED_KEPT);
    removeSpentActions(db, now);
    pruneCounts(db, utcDay(now - DAILY_COUNTS_KEPT));
    for (const pruneLog of [pruneCaseLog, pruneAlertLog, pruneRepeats]) pruneLog(db, keptSince);
  });
  if (removed > 0) log.info({ findings: removed }, 'Pruned findings past their retention');
}
