import type { Uses } from '../../app/context.ts';
import { isCaseInScope } from '../../cases/summary.ts';
import type { Severity } from '../../findings/finding.ts';
import { batchDueAt, restoreBatchKey } from '../batches.ts';
import { type Channel, takesBatches } from '../channels/channel.ts';
import { FINDINGS_PER_ITEM, type Item } from './items.ts';

// After a restore, people and pagers get one summary of all that they may have been told already.

const FIRST_CHECKS = 'first checks after a restore';

type Wait = Pick<Item, 'batch' | 'queuedAt' | 'hold'>;

/** How an item waits for the summary: until every list has been checked, but no longer than in any batch. */
export function inRestoreSummary(
  { store, clock }: Uses<'store' | 'clock'>,
  channel: string,
  severity: Severity,
): Wait {
  const batch = restoreBatchKey(store.slot('restore').get().at);
  const until = batchDueAt(severity, store.slot('summaries', channel).get()[batch], clock.now());
  return { batch, queuedAt: until, hold: { by: FIRST_CHECKS, until } };
}

export function releaseRestoreSummary({ store }: Uses<'store'>): void {
  store.items.release(FIRST_CHECKS);
}

/**
 * Moves the alerts that waited in the backup into the summary. Machines and ticket systems keep theirs, and can
 * tell a repeat by its id. Call it inside `write`.
 */
export function gatherAfterRestore(context: Uses<'store' | 'channels' | 'clock'>): void {
  const { store, channels } = context;
  for (const channel of channels.filter(takesBatches)) {
    const wait = inRestoreSummary(context, channel.name, 'critical');
    for (const id of store.messages.pendingAlerts(channel.name)) {
      const caseIds = store.messages.casesIn(id);
      // Nothing else would say what it does.
      if (caseIds.length === 0) continue;
      store.messages.remove(id);
      store.alertLog.markUnsealed(id);
      store.items.removeCases(channel.name, caseIds);
      for (const caseId of caseIds) queueWholeCase(context, channel, caseId, wait);
    }
    store.items.moveToBatch(channel.name, store.items.cases(channel.name), wait);
  }
}

function queueWholeCase(
  { store }: Uses<'store'>,
  { name, routing }: Channel,
  caseId: number,
  wait: Wait,
): void {
  if (!isCaseInScope({ store }, routing, caseId)) return;
  const cells = store.caseList.cells(caseId, routing.parts);
  for (const { domain, severity } of new Map(cells.map((one) => [one.domain + one.severity, one])).values()) {
    const seqs = store.triage.seqsOf({ caseId, domains: [domain], severities: [severity] });
    for (let start = 0; start < seqs.length; start += FINDINGS_PER_ITEM) {
      const findings = seqs.slice(start, start + FINDINGS_PER_ITEM);
      store.items.add({ channel: name, caseId, domain, severity, findings, ...wait });
    }
  }
}
