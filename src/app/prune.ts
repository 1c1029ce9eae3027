import { expiredFindings, markPruned } from '../findings/retention.ts';
import type { Context } from './context.ts';
import { FINDINGS_PER_TRANSACTION, PAUSE_MS, RETENTIONS, removeFindings } from './retention.ts';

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
