import { groupBy } from '../base/group-by.ts';
import { personOf } from '../base/text/match.ts';
import type { CaseContext } from '../cases/context.ts';
import type { Database } from '../db/database.ts';
import { ADD_TO_COUNT } from '../findings/counts.ts';
import { severityRank } from '../findings/finding.ts';
import { type Answers, answersOf, evidenceIn, hasAnswers } from './answers.ts';
import { type CaseMove, followExposure } from './follow-case.ts';
import { leaksOf, type OwnedLeak, setKeptLeaksEnded } from './leaks.ts';
import { type AccountKey, accountNamed } from './names.ts';
import { combine, type Exposure, exposureOf, type Leak } from './state.ts';
import type { AccountInCase, StoredAccount } from './table.ts';
import {
  addToCase,
  getAccount,
  inEachCase,
  inOneCase,
  nextLookup,
  removeAccount,
  removeFromCase,
  saveAccount,
} from './table.ts';

// Every write of an account's exposure, with the running counts and the dated record that follow from it.

export interface Updater {
  /** Works an account out anew from all that is stored, and answers its leaks. One without any is removed. */
  refresh(account: AccountKey): Leak[];
  /** Adds leaks of stored findings without reading the accounts' earlier ones, which a baseline has no time for. */
  add(leaks: OwnedLeak[]): void;
  /** For a move of one login that the state of its account in the case may not show. */
  noteMove(caseId: number, move: CaseMove): void;
}

/** Stands in place of a severity in the record of exposure. */
const NOT_EXPOSED = -1;
const CHANGING_FIELDS = ['domain', 'state', 'severity', 'lastLeakedAt', 'dueAt'] as const;

interface Options {
  /** False where only the stored data has changed, and not what is exposed. */
  movesCases?: boolean;
  /** The time under which changes of exposure are recorded. The default is now. */
  at?: number;
}

/**
 * Runs `work` in the caller's transaction, or else in its own. Cases resolve or reopen at its end, when all their
 * accounts are up to date.
 */
export function updateAccounts<Result>(
  context: CaseContext,
  work: (updater: Updater) => Result,
  { movesCases = true, at = context.clock.now() }: Options = {},
): Result {
  const { db } = context;
  const totals = createCounter(db, 'account_totals', 'organisation, domain, state, severity');
  const inCases = createCounter(db, 'case_account_totals', 'case_id, domain, state, severity');
  const record = createCounter(
    db,
    'exposure_log',
    'organisation, at, domain, severity_before, severity, state',
  );
  const moves = new Map<number, Set<CaseMove>>();

  function noteMove(caseId: number, move: CaseMove): void {
    moves.set(caseId, (moves.get(caseId) ?? new Set<CaseMove>()).add(move));
  }

  function count(before: StoredAccount | undefined, after: Omit<StoredAccount, 'id'> | undefined): void {
    const { organisation, domain } = after ?? before ?? {};
    if (organisation === undefined || domain === undefined) return;
    if (before && before.domain !== domain) {
      count(before, undefined);
      count(undefined, after);
      return;
    }
    if (before) totals.add([organisation, domain, before.state, severityRank(before.severity)], -1);
    if (after) totals.add([organisation, domain, after.state, severityRank(after.severity)], 1);
    const [was, is] = [exposedRank(before), exposedRank(after)];
    if (was !== is) record.add([organisation, at, domain, was, is, after?.state ?? 'removed'], 1);
  }

  function store(
    { organisation, name }: AccountKey,
    before: StoredAccount | undefined,
    { state, severity, lastLeakedAt }: Exposure,
    domain: string,
    dueAt: number | null,
  ): number {
    const after = { organisation, name, domain, state, severity, lastLeakedAt, dueAt };
    if (before && CHANGING_FIELDS.every((field) => before[field] === after[field])) return before.id;
    count(before, after);
    return saveAccount(db, before?.id, after);
  }

  function storeInCase(
    accountId: number,
    before: AccountInCase | undefined,
    after: AccountInCase | undefined,
  ): void {
    if (
      before?.state === after?.state &&
      before?.severity === after?.severity &&
      before?.domain === after?.domain
    )
      return;
    if (before) {
      removeFromCase(db, accountId, before.caseId);
      inCases.add([before.caseId, before.domain, before.state, severityRank(before.severity)], -1);
    }
    if (after) {
      addToCase(db, accountId, after);
      inCases.add([after.caseId, after.domain, after.state, severityRank(after.severity)], 1);
    }
  }

  function refresh(key: AccountKey): Leak[] {
    const before = getAccount(db, key);
    const leaks = leaksOf(context, key);
    const answers = answersOf(db, key);
    const evidence = evidenceIn(answers);
    const [first] = leaks;
    let id = before?.id;
    if (first) {
      const exposure = exposureOf(leaks, evidence);
      const dueAt = nextLookup(key.name, leaks, exposure, answers);
      id = store(key, before, exposure, first.domain, dueAt);
    }
    if (id === undefined) return leaks;

    const byCase = groupBy(leaks, ({ caseId }) => caseId);
    const stored = new Map(before ? inEachCase(db, id).map((one) => [one.caseId, one]) : []);
    for (const caseId of new Set([...stored.keys(), ...byCase.keys()])) {
      const own = byCase.get(caseId);
      const exposure = own && { ...exposureOf(own, evidence), domain: own[0].domain };
      if (caseId === null) {
        setKeptLeaksEnded(db, key, exposure?.state === 'exposed' ? null : at);
        continue;
      }
      const was = stored.get(caseId);
      storeInCase(id, was, exposure && { ...exposure, caseId });
      if (was && (was.state === 'exposed') !== (exposure?.state === 'exposed'))
        noteMove(caseId, was.state === 'exposed' ? 'safer' : was.state === 'gone' ? 'enabled' : 'exposed');
      else if (!was && exposure?.state === 'exposed') noteMove(caseId, 'exposed');
    }
    if (!first) {
      count(before, undefined);
      removeAccount(db, id);
    }
    return leaks;
  }

  function addTo(key: AccountKey, leaks: [Leak, ...Leak[]], answers: Answers): void {
    const [first] = leaks;
    const before = getAccount(db, key);
    const evidence = evidenceIn(answers);
    const ofNew = exposureOf(leaks, evidence);
    const exposure = before ? combine(before, ofNew) : ofNew;
    const dueAt = before?.dueAt === 0 ? 0 : nextLookup(key.name, leaks, exposure, answers);
    const id = store(key, before, exposure, (before ?? first).domain, dueAt);
    for (const [caseId, own] of groupBy(leaks, (leak) => leak.caseId)) {
      if (caseId === null) continue;
      const was = before && inOneCase(db, id, caseId);
      const added = exposureOf(own, evidence);
      const { state, severity } = was ? combine(added, { ...added, ...was }) : added;
      storeInCase(id, was, { caseId, state, severity, domain: (was ?? own[0]).domain });
      if (state !== 'exposed') noteMove(caseId, 'safer');
    }
  }

  function add(owned: OwnedLeak[]): void {
    for (const [organisation, own] of groupBy(owned, (one) => one.organisation)) {
      const leaks = own.map(({ leak }) => leak);
      const isAnswered = hasAnswers(db, organisation);
      for (const [username, some] of groupBy(leaks, (leak) => leak.username)) {
        const key = isAnswered
          ? accountNamed(db, organisation, username)
          : { organisation, name: personOf(username) };
        addTo(key, some, isAnswered ? answersOf(db, key) : {});
      }
    }
  }

  function update(): Result {
    const result = work({ refresh, add, noteMove });
    for (const counter of [totals, inCases, record]) counter.save();
    if (movesCases) for (const [caseId, own] of moves) followExposure(context, caseId, own);
    return result;
  }

  // A nested `write` would copy each page that it changes to a temporary file.
  return db.connection.inTransaction ? update() : db.write(update);
}

function exposedRank(exposure: Exposure | undefined): number {
  return exposure?.state === 'exposed' ? severityRank(exposure.severity) : NOT_EXPOSED;
}

/** Gathers changes to a table of counts, so that each of its rows is written once. */
function createCounter(db: Database, table: string, columns: string) {
  const changes = new Map<string, { key: (string | number)[]; amount: number }>();
  const places = columns.replace(/\w+/g, '?');
  return {
    add(key: (string | number)[], amount: number): void {
      const id = key.join(' ');
      const change = changes.get(id);
      if (change) change.amount += amount;
      else changes.set(id, { key, amount });
    },
    save(): void {
      const add = db.sql(`INSERT INTO ${table} (${columns}, count) VALUES (${places}, ?) ${ADD_TO_COUNT}`);
      const removeEmpty = db.sql(`DELETE FROM ${table} WHERE (${columns}) = (${places}) AND count = 0`);
      for (const { key, amount } of changes.values()) {
        if (amount !== 0) add.run(...key, amount);
        if (amount < 0) removeEmpty.run(...key);
      }
    },
  };
}
