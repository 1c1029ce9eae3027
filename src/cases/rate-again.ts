import type { Database } from '../db/database.ts';
import { recounting } from '../findings/counts.ts';
import { type Novelty, type Severity, severityRank } from '../findings/finding.ts';
import type { StoredFinding } from '../findings/row.ts';
import { type Case, withStatus, worse } from './case.ts';
import { recordChange, rewriteFinding } from './changes.ts';
import type { CaseContext } from './context.ts';
import { LEAKBELL } from './event.ts';
import { logWithoutEvent } from './log.ts';
import { worstFindings } from './members.ts';
import { getCase, saveCase } from './table.ts';

/**
 * Stores a finding that has turned out worse. If that makes its case worse, the case needs a person again.
 * Call it inside `write`.
 * @param why a lower-case clause, for the case's history
 */
export function raiseFinding(context: CaseContext, raised: StoredFinding, why: string): void {
  const { db, settings, clock } = context;
  const { caseId, severity } = raised;
  const at = clock.now();
  saveRating(db, raised);
  const before = getCase(db, caseId);
  if (!before || worse(before.severity, severity) === before.severity) return;
  if (before.history) {
    saveCase(db, { ...before, severity, version: before.version + 1 });
    logWithoutEvent(db, caseId, 'rated', at);
    return;
  }
  const after = withStatus({ ...before, severity, alertedAt: null }, 'open', settings.deadlines, at);
  const note = `Severity rose from ${before.severity} to ${severity}: ${why}`;
  recordChange(context, after, { at, actor: LEAKBELL, type: 'updated', note, news: severity });
}

/**
 * Lowers an open case and its findings, and gives it the deadline of its new severity. Call it inside `write`.
 * @param reason for each finding, and for the case's history
 */
export function lowerCase(context: CaseContext, before: Case, severity: Severity, reason: string): void {
  const { db, settings, clock } = context;
  const at = clock.now();
  for (const finding of worstFindings(db, { caseId: before.id }, Number.MAX_SAFE_INTEGER))
    if (worse(severity, finding.severity) !== severity)
      saveRating(db, { ...finding, severity, reasons: [...finding.reasons, reason] });
  const after = withStatus({ ...before, severity }, 'open', settings.deadlines, before.alertedAt ?? at);
  const note = `Severity fell from ${before.severity} to ${severity}. ${reason}`;
  recordChange(context, after, { at, actor: LEAKBELL, type: 'updated', note });
}

export function saveNovelty(db: Database, seq: number, novelty: Novelty): void {
  db.sql('UPDATE findings SET novelty = ? WHERE seq = ?').run(novelty, seq);
}

function saveRating(db: Database, finding: StoredFinding): void {
  const { seq, severity } = finding;
  rewriteFinding(db, finding);
  recounting(db, { seqs: [seq] }, () =>
    db.sql('UPDATE findings SET severity = ? WHERE seq = ?').run(severityRank(severity), seq),
  );
}
