import { number } from '../base/text/wording.ts';
import { type Case, withStatus, worse } from '../cases/case.ts';
import { recordChange } from '../cases/changes.ts';
import type { CaseContext } from '../cases/context.ts';
import { LEAKBELL } from '../cases/event.ts';
import { actedOn } from '../cases/joining.ts';
import { machineStateOf } from '../cases/machines.ts';
import { keepClosed } from '../cases/marks.ts';
import { getCase } from '../cases/table.ts';
import { isClosed, type Severity } from '../findings/finding.ts';
import { traitsOf } from '../findings/kinds/kinds.ts';
import { lastFindingSeq } from '../findings/seen-set.ts';
import { FINDING_STATUS } from '../findings/status.ts';
import { ACCOUNT_STATES, type AccountState } from './state.ts';
import { withSeverity } from './table.ts';

/**
 * What happened to one of a case's accounts.
 * - `safer`: it is not exposed any more, or is history that was not exposed as it arrived.
 * - `enabled`: it was gone, and is exposed again.
 * - `exposed`: it is exposed for any other reason.
 */
export type CaseMove = 'safer' | 'enabled' | 'exposed';

const NOT_EXPOSED: Record<Exclude<AccountState, 'exposed'>, string> = {
  done: 'resolved by a person',
  gone: 'disabled or gone',
  changed: 'with a changed password',
  dismissed: 'dismissed',
};

/** Resolves or reopens a case whose accounts have moved. Only a move does, so a case that a person reopens stays open. */
export function followExposure(context: CaseContext, caseId: number, moves: Set<CaseMove>): void {
  const one = getCase(context.db, caseId);
  if (!one) return;
  const totals = context.db
    .sql<{ state: AccountState; severity: number; count: number }>(
      'SELECT state, severity, count FROM case_account_totals WHERE case_id = ?',
    )
    .all(caseId)
    .map(withSeverity);
  const exposed = totals.filter(({ state }) => state === 'exposed');

  if (exposed.length > 0) {
    const severity = exposed.map((total) => total.severity).reduce(worse, one.severity);
    // An open case may have been lowered because the account was disabled.
    const needsPerson = isClosed(one.status)
      ? one.status === 'resolved'
      : !one.history && severity !== one.severity;
    if (one.isSelfResolved || (needsPerson && moves.has('enabled')))
      reopen(context, one, severity, moves.has('enabled'));
  } else if (moves.has('safer') && totals.length > 0 && !isClosed(one.status)) {
    const parts = ACCOUNT_STATES.flatMap((state) => {
      const sum = totals.reduce((all, row) => all + (row.state === state ? row.count : 0), 0);
      return sum > 0 && state !== 'exposed' ? `${number(sum)} ${NOT_EXPOSED[state]}` : [];
    });
    finish(context, one, `No account is exposed any more: ${parts.join(', ')}`);
  }
}

function finish(context: CaseContext, one: Case, why: string): void {
  const event = { at: context.clock.now(), actor: LEAKBELL };
  if (traitsOf(one.kind).caseIs !== 'event') {
    if (hasOpenOwnHostLogin(context, one)) return;
    const resolved = withStatus(actedOn(one), 'resolved', context.settings.deadlines, event.at);
    recordChange(context, { ...resolved, isSelfResolved: true }, { ...event, type: 'resolved', note: why });
  } else if (!one.history && machineStateOf(context.db, one.id) !== 'waiting') {
    const note = `${why}. The case is ready to close once the machine is clean.`;
    recordChange(context, one, { ...event, type: 'updated', note });
  }
}

/** Such a host may keep passwords of its own, so what the directory shows does not close its login. */
function hasOpenOwnHostLogin({ db }: CaseContext, { id }: Case): boolean {
  const select = db.sql(`
    SELECT 1 FROM findings INDEXED BY findings_by_case
    WHERE case_id = ? AND novelty = 'own-host' AND ${FINDING_STATUS} IN ('open', 'acknowledged')
  `);
  return select.get(id) !== undefined;
}

function reopen(context: CaseContext, one: Case, severity: Severity, isEnabled: boolean): void {
  const { db, settings, clock } = context;
  const at = clock.now();
  if (isClosed(one.status)) keepClosed(db, one, lastFindingSeq(db));
  const raised = { ...actedOn(one), severity, alertedAt: null };
  recordChange(context, withStatus(raised, 'open', settings.deadlines, at), {
    at,
    actor: LEAKBELL,
    type: 'reopened',
    note: isEnabled
      ? 'An account is enabled again, and its password has not changed'
      : 'An account is exposed again',
  });
}
