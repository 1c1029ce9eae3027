import { LONGEST_MACHINE_BACKOFF } from '../base/retry.ts';
import { personOf } from '../base/text/match.ts';
import { isDueSql } from '../base/time.ts';
import type { Database } from '../db/database.ts';
import { type CompanyAccount, mergeAccounts } from '../findings/company-accounts.ts';
import { type Eraser, otherAccounts } from '../findings/eraser.ts';
import type { InfectionContext } from '../findings/kinds/stealer.ts';
import type { MachineLogin, MachineState } from '../findings/machine.ts';
import type { StoredFinding } from '../findings/row.ts';
import type { CaseContext } from './context.ts';
import { removeUnusedMarks } from './marks.ts';
import { getCase } from './table.ts';

// The machine of each infection that is news, by its case, with the company logins in its record.

export interface Machine {
  caseId: number;
  logId: number;
  /** The infection's date, or for an undated one, when it was found. */
  datedAt: number;
  state: MachineState;
  /** How often it has been asked for since its case opened. */
  tries: number;
}

const COLUMNS = 'case_id AS caseId, log_id AS logId, dated_at AS datedAt, state, tries';

function getMachine(db: Database, caseId: number): Machine | undefined {
  return db.sql<Machine>(`SELECT ${COLUMNS} FROM machines WHERE case_id = ?`).get(caseId);
}

export function setMachineState(db: Database, caseId: number, state: MachineState): void {
  db.sql('UPDATE machines SET state = ? WHERE case_id = ?').run(state, caseId);
}

/** History has no machine that could be read, and nor has an infection without a log id. */
export function machineStateOf(db: Database, caseId: number): MachineState {
  return getMachine(db, caseId)?.state ?? 'unavailable';
}

/** A case that has its machine keeps it as it is. */
export function addMachine(db: Database, machine: Omit<Machine, 'tries'>): void {
  db.sql(`
    INSERT OR IGNORE INTO machines (case_id, log_id, dated_at, state) VALUES (:caseId, :logId, :datedAt, :state)
  `).run(machine);
}

/** The logins are added to those of earlier reads. */
export function markMachineRead(db: Database, caseId: number, logins: MachineLogin[]): void {
  setMachineState(db, caseId, 'read');
  const insert = db.sql('INSERT OR IGNORE INTO machine_logins VALUES (?, ?, ?, ?, ?)');
  for (const { username, host, label = null } of logins)
    insert.run(caseId, personOf(username), username, host, label);
}

/** For the findings that were stored before their machine was read. */
export function addMachineToFindings(db: Database, caseId: number, learned: InfectionContext): void {
  db.sql(`
    UPDATE findings INDEXED BY findings_by_case SET details = json_patch(details, ?)
    WHERE case_id = ? AND details -> 'otherLogins' IS NULL
  `).run(JSON.stringify(learned), caseId);
}

/** The cases whose machines may have been read, each with its organisation. */
export function casesWithMachines(db: Database): { caseId: number; organisation: string }[] {
  return db
    .sql<{ caseId: number; organisation: string }>(
      'SELECT case_id AS caseId, organisation FROM machines JOIN cases ON id = case_id',
    )
    .all();
}

export function removeMachineLogins(
  db: Database,
  caseId: number,
  isUnwanted: (login: MachineLogin) => boolean,
): void {
  const logins = db
    .sql<MachineLogin & { row: number }>(
      'SELECT rowid AS row, username, host FROM machine_logins WHERE case_id = ?',
    )
    .all(caseId);
  for (const { row } of logins.filter(isUnwanted)) removeLogin(db, row);
}

function removeLogin(db: Database, row: number): void {
  const remove = db.sql<number>('DELETE FROM machine_logins WHERE rowid = ? RETURNING case_id');
  removeUnusedMarks(db, remove.pluck().all(row));
}

/** In the order of the record. */
export function machineAccounts(db: Database, caseId: number): CompanyAccount[] {
  return mergeAccounts(
    db
      .sql<{ username: string; host: string; label: string | null }>(
        'SELECT username, host, label FROM machine_logins WHERE case_id = ? ORDER BY rowid',
      )
      .all(caseId)
      .map(({ username, host, label }) => ({
        username,
        hosts: host ? [host] : [],
        label: label ?? undefined,
      })),
  );
}

/** The machines of some organisations, or of all but some. */
export type Whose = { only: string[] } | { except: string[] };

const IS_THEIRS = `
  ((SELECT organisation FROM cases WHERE id = case_id) IN (SELECT value FROM json_each(:named))) = :isNamed`;

function valuesOf(whose: Whose) {
  const isNamed = 'only' in whose;
  return { named: JSON.stringify(isNamed ? whose.only : whose.except), isNamed: Number(isNamed) };
}

/** The newest first. */
export function dueMachines(db: Database, whose: Whose, now: number, limit: number): Machine[] {
  return db
    .sql<Machine>(`
      SELECT ${COLUMNS} FROM machines INDEXED BY machines_waiting
      WHERE state = 'waiting' AND ${isDueSql('retry_at', LONGEST_MACHINE_BACKOFF)} AND ${IS_THEIRS}
      ORDER BY dated_at DESC, case_id DESC LIMIT +:limit
    `)
    .all({ ...valuesOf(whose), now, limit });
}

export function countMachineTry(db: Database, caseId: number, retryAt: number): void {
  db.sql('UPDATE machines SET tries = tries + 1, retry_at = ? WHERE case_id = ?').run(retryAt, caseId);
}

export function markMachinesOutsidePlan(db: Database, whose: Whose): void {
  db.sql(`UPDATE machines SET state = 'outside-plan' WHERE state = 'waiting' AND ${IS_THEIRS}`).run(
    valuesOf(whose),
  );
}

/** The plan reads machines after all, so those of cases that still need work wait again. */
export function markMachinesWithinPlan(db: Database, whose: Whose): void {
  db.sql(`
    UPDATE machines SET state = 'waiting' WHERE state = 'outside-plan'
      AND (SELECT status FROM cases WHERE id = case_id) IN ('open', 'acknowledged') AND ${IS_THEIRS}
  `).run(valuesOf(whose));
}

/** The writes that take the erased out of the logins. An account stays when only its host has to go. */
export function machineErasures(db: Database, eraser: Eraser): (() => void)[] {
  return db
    .sql<{ row: number; username: string; host: string }>(
      'SELECT rowid AS row, username, host FROM machine_logins',
    )
    .all()
    .flatMap(({ row, username, host }) => {
      const [kept] = otherAccounts(eraser, [{ username, hosts: [host] }]);
      if (kept?.hosts.length) return [];
      if (!kept) return () => removeLogin(db, row);
      return () => void db.sql("UPDATE OR REPLACE machine_logins SET host = '' WHERE rowid = ?").run(row);
    });
}

/**
 * A finding as programs get it, with how far its machine is known. Only one finding of a case lists the machine's
 * accounts, or their size would grow with the square of their number.
 */
export function withMachine(
  { db }: CaseContext,
  finding: StoredFinding,
  listsAccounts: () => boolean = () => getCase(db, finding.caseId)?.firstSeq === finding.seq,
): StoredFinding {
  if (finding.kind !== 'stealer' || finding.baseline) return finding;
  const machine = machineStateOf(db, finding.caseId);
  const companyAccounts = machine === 'read' && listsAccounts() && machineAccounts(db, finding.caseId);
  return {
    ...finding,
    details: { ...finding.details, machine, ...(companyAccounts && { companyAccounts }) },
  };
}
