import { cellsOf } from '../../cases/list.ts';
import { isCaseInScope } from '../../cases/summary.ts';
import { restoreSlot } from '../../db/restore.ts';
import type { Severity } from '../../findings/finding.ts';
import { findingSeqs } from '../../findings/search.ts';
import { batchDueAt, restoreBatchKey } from '../batches.ts';
import { type Channel, takesBatches } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import { markUnsealed } from './alert-log.ts';
import {
  addItem,
  cases,
  FINDINGS_PER_ITEM,
  type Item,
  moveToBatch,
  releaseItems,
  removeCaseItems,
} from './items.ts';
import { casesIn, pendingAlerts, removeMessage } from './messages.ts';
import { summariesSlot } from './queue.ts';

// After a restore, people and pagers get one summary of all that they may have been told already.

const FIRST_CHECKS = 'first checks after a restore';

type Wait = Pick<Item, 'batch' | 'queuedAt' | 'hold'>;

/** How an item waits for the summary: until every list has been checked, but no longer than in any batch. */
export function inRestoreSummary({ db, clock }: AlertContext, channel: string, severity: Severity): Wait {
  const batch = restoreBatchKey(restoreSlot(db).get().at);
  const until = batchDueAt(severity, summariesSlot(db, channel).get()[batch], clock.now());
  return { batch, queuedAt: until, hold: { by: FIRST_CHECKS, until } };
}

export function releaseRestoreSummary({ db }: AlertContext): void {
  releaseItems(db, FIRST_CHECKS);
}

/**
 * Moves the alerts that waited in the backup into the summary. Machines and ticket systems keep theirs, and can
 * tell a repeat by its id. Call it inside `write`.
 */
export function gatherAfterRestore(context: AlertContext): void {
  const { db, channels } = context;
  for (const channel of channels.filter(takesBatches)) {
    const wait = inRestoreSummary(context, channel.name, 'critical');
    for (const id of pendingAlerts(db, channel.name)) {
      const caseIds = casesIn(db, id);
      // Nothing else would say what it does.
      if (caseIds.length === 0) continue;
      removeMessage(db, id);
      markUnsealed(db, id);
      removeCaseItems(db, channel.name, caseIds);
      for (const caseId of caseIds) queueWholeCase(context, channel, caseId, wait);
    }
    moveToBatch(db, channel.name, cases(db, channel.name), wait);
  }
}

function queueWholeCase(context: AlertContext, { name, routing }: Channel, caseId: number, wait: Wait): void {
  const { db } = context;
  if (!isCaseInScope(context, routing, caseId)) return;
  const cells = cellsOf(db, caseId, routing.parts);
  for (const { domain, severity } of new Map(cells.map((one) => [one.domain + one.severity, one])).values()) {
    const seqs = findingSeqs(db, { caseId, domains: [domain], severities: [severity] });
    for (let start = 0; start < seqs.length; start += FINDINGS_PER_ITEM) {
      const findings = seqs.slice(start, start + FINDINGS_PER_ITEM);
      addItem(db, { channel: name, caseId, domain, severity, findings, ...wait });
    }
  }
}
