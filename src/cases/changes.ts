import { personOf } from '../base/text/match.ts';
import type { Database } from '../db/database.ts';
import { recounting } from '../findings/counts.ts';
import { NOT_CLOSED } from '../findings/finding.ts';
import { deleteFindings } from '../findings/retention.ts';
import type { StoredFinding } from '../findings/row.ts';
import { type Case, statusByFindings, withStatus, worse } from './case.ts';
import type { CaseContext } from './context.ts';
import { eventOfStatus, LEAKBELL } from './event.ts';
import { addEvent, type NewEvent } from './history.ts';
import { cellsOf } from './list.ts';
import { keepReach, logWithoutEvent } from './log.ts';
import { keepAccountMarks, removeUnusedMarks } from './marks.ts';
import { caseSizes } from './members.ts';
import { getCase, removeCase, saveCase } from './table.ts';

/** Stores a change to a case together with its event. Call it inside `write`. */
export function recordChange({ db }: CaseContext, changed: Case, event: NewEvent): Case {
  const after = { ...changed, version: changed.version + 1 };
  saveCase(db, after);
  addEvent(db, after, event);
  return after;
}

/**
 * Removes findings, and the cases that they leave empty. Call it inside `write`.
 * Answers the cases that held them, and how many of those went.
 */
export function removeFromCases(
  context: CaseContext,
  seqs: number[],
): { caseIds: number[]; removed: number } {
  const { db } = context;
  keepReach(db, seqs);
  const losingWork = new Set(caseSizes(db, { seqs, statuses: NOT_CLOSED }).map(({ caseId }) => caseId));
  const ids = [...new Set(deleteFindings(db, seqs))];
  removeUnusedMarks(db, ids);
  let removed = 0;
  for (const one of ids.flatMap((id) => getCase(db, id) ?? []))
    if (followRemoval(context, one, losingWork.has(one.id)) === 'removed') removed += 1;
  return { caseIds: ids, removed };
}

/** Stores a finding's subject, reasons and details anew. False if it has been pruned. Call it inside `write`. */
export function rewriteFinding(
  db: Database,
  { seq, caseId, subject, reasons, details }: StoredFinding,
): boolean {
  const account = personOf(subject);
  const update = db.sql(`
    UPDATE findings SET subject = :subject, account = :account, reasons = :reasons, details = :details,
      site = iif(site IS NULL, NULL, coalesce(:details ->> 'site', ''))
    WHERE seq = :seq
  `);
  return recounting(db, { seqs: [seq] }, () => {
    const hasLeftMark = keepAccountMarks(db, seq, account);
    const row = { seq, subject, account, reasons: JSON.stringify(reasons), details: JSON.stringify(details) };
    const { changes } = update.run(row);
    if (hasLeftMark) removeUnusedMarks(db, [caseId]);
    return changes > 0;
  });
}

/**
 * Brings a case in line with what is left of its findings. An infection keeps its status, since its machine needs a person.
 * @param hasLostWork one of the removed findings was not closed
 */
function followRemoval(context: CaseContext, before: Case, hasLostWork: boolean): 'kept' | 'removed' {
  const { db, settings, clock } = context;
  const at = clock.now();
  const cells = cellsOf(db, before.id);
  if (cells.length === 0) {
    logWithoutEvent(db, before.id, 'removed', at);
    removeCase(db, before.id);
    return 'removed';
  }
  const left = { ...before, severity: cells.map(({ severity }) => severity).reduce(worse) };
  const statuses = cells.map(({ status }) => status);
  const status =
    hasLostWork && before.kind !== 'stealer' ? statusByFindings(before.status, statuses) : before.status;
  const event = { at, actor: LEAKBELL, note: 'Some of its findings were erased, or passed their retention' };
  if (status !== before.status)
    recordChange(context, withStatus(left, status, settings.deadlines, at), {
      ...event,
      type: eventOfStatus(status),
    });
  else if (left.severity !== before.severity) recordChange(context, left, { ...event, type: 'updated' });
  return 'kept';
}
