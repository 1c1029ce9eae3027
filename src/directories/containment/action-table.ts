import { personOf } from '../../base/text/match.ts';
import { HOUR, isNearSql } from '../../base/time.ts';
import { LEAKBELL } from '../../cases/event.ts';
import { getCase } from '../../cases/table.ts';
import type { Database } from '../../db/database.ts';
import { ERASED, type Eraser, isOneOf } from '../../findings/eraser.ts';
import { caseKeyHash } from '../../findings/identity.ts';
import { MONTH } from '../../findings/kinds/kind.ts';
import { hasSeen, markSeen } from '../../findings/seen-set.ts';
import type { Action } from './action.ts';

// What is done to accounts in a directory, and the accounts of a case as a directory needs them.

const COLUMNS = `id, case_id AS caseId, organisation, action, actor, username, account_id AS accountId,
  sign_in_name AS signInName, state, reason, sends, queued_at AS queuedAt, asked_at AS askedAt, sent_at AS sentAt`;
const UNSETTLED = "actions INDEXED BY actions_unsettled WHERE state IN ('waiting', 'sent')";

/** SQL for the date of a case's infection, which its rows share; null if none has one. */
const dateOf = (caseId: string) =>
  `(SELECT occurred_at FROM findings INDEXED BY findings_by_case WHERE case_id = ${caseId} AND occurred_at IS NOT NULL LIMIT 1)`;

type NewAction = Pick<Action, 'caseId' | 'organisation' | 'action' | 'actor' | 'username' | 'queuedAt'>;

export function addAction(db: Database, action: NewAction): Action {
  return db
    .sql<Action>(`
      INSERT INTO actions (case_id, organisation, action, actor, username, queued_at)
      VALUES (:caseId, :organisation, :action, :actor, :username, :queuedAt) RETURNING ${COLUMNS}
    `)
    .get(action) as Action;
}

/** False if it has been erased, or has gone with its case. */
export function saveAction(db: Database, action: Action, event: number | null = null): boolean {
  return (
    db
      .sql(`
        UPDATE actions SET account_id = :accountId, sign_in_name = :signInName, state = :state, reason = :reason,
          sends = :sends, asked_at = :askedAt, sent_at = :sentAt, event = :event
        WHERE id = :id AND NOT erased
      `)
      .run({ ...action, event }).changes > 0
  );
}

/** Oldest first. */
export function actionsOf(db: Database, caseId: number): Action[] {
  return db.sql<Action>(`SELECT ${COLUMNS} FROM actions WHERE case_id = ? ORDER BY id`).all(caseId);
}

export function actionToldBy(db: Database, caseId: number, event: number): Action | undefined {
  return db.sql<Action>(`SELECT ${COLUMNS} FROM actions WHERE case_id = ? AND event = ?`).get(caseId, event);
}

/** Those that were sent, oldest first, and then those that wait, the newest infection's first. */
export function unsettledActions(db: Database, organisation: string, limit: number): Action[] {
  return db
    .sql<Action>(`
      SELECT ${COLUMNS} FROM ${UNSETTLED} AND organisation = ?
      ORDER BY state = 'waiting', iif(state = 'waiting', ${dateOf('actions.case_id')}, NULL) DESC, id LIMIT +?
    `)
    .all(organisation, limit);
}

export function infectionDate(db: Database, caseId: number): number | null {
  return (
    db
      .sql<number | null>(`SELECT ${dateOf('?')}`)
      .pluck()
      .get(caseId) ?? null
  );
}

export function organisationsWithActions(db: Database): string[] {
  return db.sql<string>(`SELECT DISTINCT organisation FROM ${UNSETTLED}`).pluck().all();
}

/**
 * The organisation's other automatic actions of the last hour: those that may have taken effect, those among them
 * whose infection is not recent, and those that were looked up.
 */
export function actionsInLastHour(
  db: Database,
  { id, organisation }: Action,
  now: number,
): { sent: number; sentForOld: number; asked: number } {
  return {
    sent: countLately(db, 'sent_at', "state <> 'refused'", { id, organisation, now }),
    sentForOld: countLately(
      db,
      'sent_at',
      `state <> 'refused' AND ${dateOf('actions.case_id')} < :now - ${MONTH}`,
      { id, organisation, now },
    ),
    asked: countLately(db, 'asked_at', 'TRUE', { id, organisation, now }),
  };
}

/** As the vendor spells them, company logins first. Watched private addresses are left out. */
export function usernamesOf(
  db: Database,
  caseId: number,
  { limit = -1, isCompanyOnly = false } = {},
): string[] {
  return db
    .sql<string>(`
      WITH own AS (SELECT * FROM findings INDEXED BY findings_by_case WHERE case_id = :caseId)
      SELECT normalised(username) FROM (
        SELECT subject AS username, 1 - company_login AS place, seq FROM own WHERE details ->> 'label' IS NULL
        UNION ALL
        SELECT username, 0, (SELECT max(seq) FROM own) + rowid FROM machine_logins WHERE case_id = :caseId AND label IS NULL
      ) WHERE username NOT IN ('', :erased) GROUP BY 1 HAVING NOT :isCompanyOnly OR min(place) = 0
      ORDER BY min(place), min(seq) LIMIT :limit
    `)
    .pluck()
    .all({ caseId, limit, isCompanyOnly: Number(isCompanyOnly), erased: ERASED });
}

/** Whether a baseline found the account in a case's infection, and no finding of the case itself is about it. */
export function isOnlyHistory(db: Database, caseId: number, username: string): boolean {
  return (
    db
      .sql<number>(`
        WITH own AS (SELECT case_id, baseline, details ->> 'logId' AS log FROM findings INDEXED BY findings_by_account WHERE account = :account)
        SELECT NOT EXISTS (SELECT 1 FROM own WHERE case_id = :caseId) AND EXISTS (
          SELECT 1 FROM own WHERE baseline
            AND log = (SELECT details ->> 'logId' FROM findings INDEXED BY findings_by_case WHERE case_id = :caseId)
        )
      `)
      .pluck()
      .get({ caseId, account: personOf(username) }) === 1
  );
}

/** Unsettled actions stay under the old key and are refused, since the new key may have another directory. */
export function moveSettledActions(db: Database, from: string, to: string): void {
  db.sql(
    "UPDATE actions SET organisation = ? WHERE organisation = ? AND state NOT IN ('waiting', 'sent')",
  ).run(to, from);
}

/** Removes the actions whose case has gone, once the hourly limit no longer counts them. */
export function removeSpentActions(db: Database, now: number): void {
  db.sql('DELETE FROM actions WHERE case_id IS NULL AND coalesce(sent_at, asked_at) <= ?').run(now - HOUR);
}

/** The writes that take erased names out of the actions, and the `seq` of each event whose note must go with them. */
export function actionErasures(
  db: Database,
  { owner, redact }: Eraser,
): { writes: (() => void)[]; events: number[] } {
  const isErased = (name: string | null) =>
    name !== null && (redact(name) !== name || ('accounts' in owner && isOneOf(owner.accounts, name)));
  const rows = db.sql<Action & { event: number | null }>(`SELECT ${COLUMNS}, event FROM actions`).all();
  const own = rows.filter(({ username, signInName }) => isErased(username) || isErased(signInName));
  const byErased = rows.filter(({ actor }) => actor !== LEAKBELL && redact(actor) !== actor);
  return {
    writes: [
      ...byErased.map(
        ({ id }) =>
          () =>
            void db.sql('UPDATE actions SET actor = ? WHERE id = ?').run(ERASED, id),
      ),
      ...own.map((one) => () => blank(db, one, isErased(one.username), isErased(one.signInName))),
    ],
    events: own.flatMap(({ event }) => event ?? []),
  };
}

function countLately(db: Database, column: string, where: string, values: object): number {
  return (
    db
      .sql<number>(`
        SELECT count(*) FROM actions WHERE organisation = :organisation AND actor = '${LEAKBELL}' AND id <> :id
          AND ${isNearSql(column, HOUR)} AND ${where}
      `)
      .pluck()
      .get(values) ?? 0
  );
}

/** Whether erasure has taken an action that ended this account's sessions for the same infection. */
export function wasEndedBeforeErasure(db: Database, caseId: number, accountId: string): boolean {
  return hasSeen(db, endedId(getCase(db, caseId)?.joinKey ?? '', accountId));
}

/** For the seen-set, which outlives the case. Like a finding's id, it names nobody. */
function endedId(joinKey: string, accountId: string): string {
  return caseKeyHash(['sessions ended', joinKey, accountId]);
}

/** Erases an action's names, and settles it if it is still under way. */
function blank(db: Database, action: Action, isUsername: boolean, isAccount: boolean): void {
  const { id, caseId, accountId, state, sends } = action;
  const joinKey = getCase(db, caseId)?.joinKey;
  if (action.action === 'revoke-sessions' && sends > 0 && state !== 'refused' && joinKey && accountId)
    markSeen(db, endedId(joinKey, accountId));
  db.sql(`
    UPDATE actions SET erased = 1, username = iif(:isUsername, :erased, username),
      account_id = iif(:isAccount, NULL, account_id), sign_in_name = iif(:isAccount, NULL, sign_in_name),
      reason = iif(state IN ('waiting', 'sent'), 'the record was erased', reason),
      state = CASE state WHEN 'waiting' THEN 'refused' WHEN 'sent' THEN 'unknown' ELSE state END
    WHERE id = :id
  `).run({ id, isUsername: Number(isUsername), isAccount: Number(isAccount), erased: ERASED });
}
