import { DAY, HOUR, MINUTE } from '../base/time.ts';
import type { Database } from '../db/database.ts';
import { SEVERITIES, type Severity, severityRank } from '../findings/finding.ts';
import { severityAt } from '../findings/row.ts';
import { isGuess } from '../targets/guess.ts';
import type { Answers } from './answers.ts';
import type { AccountKey } from './names.ts';
import type { Exposure, Leak } from './state.ts';

// Each account's exposure, overall and in each of its cases, as `update.ts` last worked it out. Lists and counts read
// these rows, and so cost the same however many findings there are.

export interface StoredAccount extends AccountKey, Exposure {
  id: number;
  /** The watched domain of its first leak. */
  domain: string;
  /** When the directory should next be asked; null if there is nothing to learn from it. */
  dueAt: number | null;
}

/** An account within one case. */
export interface AccountInCase extends Omit<Exposure, 'lastLeakedAt'> {
  caseId: number;
  domain: string;
}

export type Ranked<Row> = Omit<Row, 'severity'> & { severity: number };

const ACCOUNT_COLUMNS = `accounts.id, organisation, name, accounts.domain, accounts.state, accounts.severity,
  leaked_at AS lastLeakedAt, due_at AS dueAt`;
const WITH_NAME = `SELECT ${ACCOUNT_COLUMNS} FROM accounts WHERE organisation = ? AND name = ?`;

export function withSeverity<Row extends { severity: number }>(
  row: Row,
): Omit<Row, 'severity'> & { severity: Severity } {
  return { ...row, severity: severityAt(row.severity) };
}

export function getAccount(db: Database, { organisation, name }: AccountKey): StoredAccount | undefined {
  const row = db.sql<Ranked<StoredAccount>>(WITH_NAME).get(organisation, name);
  return row && withSeverity(row);
}

/** Answers its id. */
export function saveAccount(
  db: Database,
  id: number | undefined,
  account: Omit<StoredAccount, 'id'>,
): number {
  const { organisation, name, domain, state, severity, lastLeakedAt, dueAt } = account;
  const values = [domain, state, severityRank(severity), lastLeakedAt, dueAt];
  if (id === undefined) {
    const insert = db.sql('INSERT INTO accounts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)');
    return Number(insert.run(organisation, name, ...values).lastInsertRowid);
  }
  db.sql(
    'UPDATE accounts SET domain = ?, state = ?, severity = ?, leaked_at = ?, due_at = ? WHERE id = ?',
  ).run(...values, id);
  return id;
}

export function renameAccount(db: Database, id: number, name: string): void {
  db.sql('UPDATE accounts SET name = ? WHERE id = ?').run(name, id);
}

export function removeAccount(db: Database, id: number): void {
  db.sql('DELETE FROM accounts WHERE id = ?').run(id);
}

/** In the order of their names. */
export function accountsAfter(db: Database, { organisation, name }: AccountKey, limit: number): AccountKey[] {
  return db
    .sql<AccountKey>(
      'SELECT organisation, name FROM accounts WHERE organisation = ? AND name > ? ORDER BY name LIMIT +?',
    )
    .all(organisation, name, limit);
}

const IN_CASES =
  'SELECT case_id AS caseId, domain, state, severity FROM case_accounts INDEXED BY cases_of_account';

export function inEachCase(db: Database, accountId: number): AccountInCase[] {
  return db.sql<Ranked<AccountInCase>>(`${IN_CASES} WHERE account_id = ?`).all(accountId).map(withSeverity);
}

export function inOneCase(db: Database, accountId: number, caseId: number): AccountInCase | undefined {
  const row = db
    .sql<Ranked<AccountInCase>>(`${IN_CASES} WHERE account_id = ? AND case_id = ?`)
    .get(accountId, caseId);
  return row && withSeverity(row);
}

export function addToCase(
  db: Database,
  accountId: number,
  { caseId, state, severity, domain }: AccountInCase,
): void {
  db.sql('INSERT INTO case_accounts VALUES (?, ?, ?, ?, ?)').run(
    caseId,
    state,
    severityRank(severity),
    accountId,
    domain,
  );
}

export function removeFromCase(db: Database, accountId: number, caseId: number): void {
  db.sql('DELETE FROM case_accounts WHERE account_id = ? AND case_id = ?').run(accountId, caseId);
}

export function accountsInCase(db: Database, caseId: number): AccountKey[] {
  return db
    .sql<AccountKey>(
      'SELECT organisation, name FROM case_accounts CROSS JOIN accounts ON id = account_id WHERE case_id = ?',
    )
    .all(caseId);
}

// A change must show within an hour for critical and high accounts, and within a day for the rest. These waits
// are shorter, since a lookup that is due may have to wait for others.
const AGAIN_IF_SERIOUS = 30 * MINUTE;
const AGAIN = 20 * HOUR;
/** For an answer that seldom changes, such as that an account is deleted. */
const AGAIN_RARELY = 7 * DAY;

export function nextLookup(
  name: string,
  leaks: Leak[],
  { state, severity }: Exposure,
  { directory, former }: Answers,
): number | null {
  // A watched private address is never sent to a directory.
  if (leaks[0]?.label || isGuess(name) || state === 'dismissed') return null;
  if (!directory || leaks.some((leak) => mayBeOwnAccount(leak) && leak.seenAt > directory.at)) return 0;
  if (state === 'exposed') return directory.at + waitFor(severity);
  if (former?.some((holder) => holder.directory?.facts.account === 'disabled')) return directory.at + AGAIN;
  const { sure, account } = directory.facts;
  if (sure && account !== 'enabled') return directory.at + (account === 'disabled' ? AGAIN : AGAIN_RARELY);
  // An account or a date that could not be read may yet contradict the person who resolved it.
  return state === 'done' && directory.unchangedSince === null ? directory.at + AGAIN_RARELY : null;
}

/** A tagged address at a company login may be an account of its own, so the directory is asked for it as written. */
export function mayBeOwnAccount(leak: Leak): boolean {
  return leak.class === 'company' && leak.username.includes('+');
}

function waitFor(severity: Severity): number {
  return severityRank(severity) >= severityRank('high') ? AGAIN_IF_SERIOUS : AGAIN;
}

/**
 * The accounts to look up now, the worst first. Each severity that has one due gets at least one place, so that more critical accounts than can be kept up
 * with do not keep the others waiting for good.
 */
export function dueAccounts(db: Database, organisation: string, now: number, limit: number): StoredAccount[] {
  const lines = [...SEVERITIES.toReversed(), null].map((severity) =>
    db
      .sql<Ranked<StoredAccount>>(`
        SELECT ${ACCOUNT_COLUMNS} FROM accounts WHERE id IN (
          SELECT id FROM (${due('due_at <= :now')}) UNION ALL SELECT id FROM (${due('due_at > :now + :longest')})
        ) ORDER BY due_at, id
      `)
      .all({
        organisation,
        now,
        limit,
        rank: severity ? severityRank(severity) : -1,
        longest: severity ? AGAIN : AGAIN_RARELY,
      })
      .map(withSeverity),
  );
  const spare = new Set(lines.flatMap((line) => line.slice(1)).slice(0, limit));
  return lines.flatMap((line) => line.filter((one, place) => place === 0 || spare.has(one)));
}

/** A time further off than the longest wait was set by a clock that ran ahead. Each range is one search of the index. */
function due(range: string): string {
  return `SELECT id FROM accounts INDEXED BY accounts_due
    WHERE organisation = :organisation AND iif(state = 'exposed', severity, -1) = :rank AND ${range}
    ORDER BY due_at LIMIT +:limit`;
}

/** Whether an exposed account waits for its first lookup. It reads only the index, so every tick may ask. */
export function awaitsFirstLookup(db: Database, organisation: string): boolean {
  const select = db.sql(`
    SELECT 1 FROM accounts INDEXED BY accounts_due
    WHERE organisation = ? AND iif(state = 'exposed', severity, -1) IN (0, 1, 2, 3) AND due_at = 0
  `);
  return select.get(organisation) !== undefined;
}

export function postponeLookup(db: Database, { organisation, name }: AccountKey, until: number): void {
  db.sql('UPDATE accounts SET due_at = ? WHERE organisation = ? AND name = ? AND due_at IS NOT NULL').run(
    until,
    organisation,
    name,
  );
}
