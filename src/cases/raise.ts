import { recounting } from '../findings/counts.ts';
import { severityRank } from '../findings/finding.ts';
import type { StoredFinding } from '../findings/row.ts';
import { withStatus, worse } from './case.ts';
import { recordChange, rewriteFinding } from './changes.ts';
import type { CaseContext } from './context.ts';
import { LEAKBELL } from './event.ts';
import { logWithoutEvent } from './log.ts';
import { getCase, saveCase } from './table.ts';

/**
 * Stores a finding that has turned out worse. If that makes its case worse, the case needs a person again.
 * Call it inside `write`.
 * @param why a lower-case clause, for the case's history
 */
export function raiseFinding(context: CaseContext, raised: StoredFinding, why: string): void {
  const { db, settings, clock } = context;
  const { seq, caseId, severity } = raised;
  const at = clock.now();
  rewriteFinding(db, raised);
  recounting(db, { seqs: [seq] }, () =>
    db.sql('UPDATE findings SET severity = ? WHERE seq = ?').run(severityRank(severity), seq),
  );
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
