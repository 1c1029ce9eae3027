import { accountRetention, removingLeaks } from '../accounts/retention.ts';
import { alertRetention } from '../alerts/retention.ts';
import { removeFromCases } from '../cases/changes.ts';
import { caseRetention } from '../cases/retention.ts';
import { directoryRetention } from '../directories/retention.ts';
import { expiredFindings, findingRetention, markPruned } from '../findings/retention.ts';
import type { Retention } from '../findings/traces.ts';
import { healthRetention } from '../health/retention.ts';
import { pollingRetention } from '../polling/retention.ts';
import { reportRetention } from '../reports/retention.ts';
import { tellRetention } from '../tell/retention.ts';
import { vendorRetention } from '../vendor/retention.ts';
import type { Context } from './context.ts';

/** Small enough that no poll or delivery waits long for the write lock. */
export const FINDINGS_PER_TRANSACTION = 2000;
export const PAUSE_MS = 10;

/** Each comes before the subjects that it imports, since it may still need to read their rows. */
export const RETENTIONS: Retention<Context>[] = [
  reportRetention,
  healthRetention,
  pollingRetention,
  vendorRetention,
  tellRetention,
  directoryRetention,
  alertRetention,
  accountRetention,
  caseRetention,
  findingRetention,
];

/** For erasure and pruning alike. Answers how many cases went too. Call it inside `write`. */
export function removeFindings(context: Context, seqs: number[], why: 'retention' | 'erasure'): number {
  for (const subject of RETENTIONS) subject.beforeRemoval?.(context, seqs);
  const { caseIds, removed } = removingLeaks(context, seqs, why, () => removeFromCases(context, seqs));
  for (const subject of RETENTIONS) subject.afterRemoval?.(context, caseIds);
  return removed;
}

/** Removes findings past `retention`, the cases that this empties, and old delivered messages. Identities and undelivered messages stay. Answers how many findings went. */
export async function prune(context: Context): Promise<number> {
  const { db, settings, clock, log, signal } = context;
  const now = clock.now();
  const keptSince = now - settings.retentionMs;
  let removed = 0;
  for (;;) {
    const batch = db.write(() => {
      const seqs = expiredFindings(db, keptSince, now, FINDINGS_PER_TRANSACTION);
      if (seqs.length > 0) markPruned(db, keptSince);
      removeFindings(context, seqs, 'retention');
      return seqs.length;
    });
    removed += batch;
    if (batch < FINDINGS_PER_TRANSACTION) break;
    await clock.sleep(PAUSE_MS, signal);
  }
  db.write(() => {
    for (const subject of RETENTIONS) subject.prune?.(context, keptSince);
  });
  if (removed > 0) log.info({ findings: removed }, 'Pruned findings past their retention');
  return removed;
}
