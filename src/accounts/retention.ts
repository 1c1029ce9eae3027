import { DAY } from '../base/time.ts';
import type { CaseContext } from '../cases/context.ts';
import { getCase } from '../cases/table.ts';
import type { Database } from '../db/database.ts';
import { moveCounts } from '../findings/counts.ts';
import { ERASED, type Eraser, isErasedAccount } from '../findings/eraser.ts';
import { oneOf } from '../findings/filter.ts';
import { blankDomain, mentions, type Retention } from '../findings/traces.ts';
import { answersOf, evidenceIn, removeAnswers } from './answers.ts';
import { IS_LEAK, keepLeak, leaksOf, type OwnedLeak } from './leaks.ts';
import { type AccountKey, accountNamed, accountsOf, type Named, removeNames } from './names.ts';
import { eraseFromReviews, forgetReview } from './review.ts';
import { stateOf } from './state.ts';
import { updateAccounts } from './update.ts';

// How accounts follow pruning, erasure and the moves of organisations. Call these inside `write`.

export const accountRetention: Retention<CaseContext> = {
  lastTraces(context, eraser) {
    const kept = keptLeaksToErase(context.db, eraser);
    return [{ kind: 'records', amount: kept.length, erase: () => eraseFromAccounts(context, eraser, kept) }];
  },
  afterMove: moveAccounts,
  prune(context) {
    pruneKeptLeaks(context);
    pruneAnswers(context);
  },
};

/** Long enough to see what became of it, and to reopen it. */
const ENDED_LEAKS_KEPT = 30 * DAY;
/** A directory's answer is stored before the finding that caused the lookup, so a fresh one may have no account yet. */
const UNUSED_ANSWERS_KEPT = DAY;
const LOG_KEY = 'at, domain, severity_before, severity, state';

/**
 * Runs `remove`, which deletes these findings and the cases that they leave empty.
 * @param why a login that is still exposed outlives its retention, since a password does not stop working with age
 */
export function removingLeaks<Result>(
  context: CaseContext,
  seqs: number[],
  why: 'retention' | 'erasure',
  remove: () => Result,
): Result {
  const { db } = context;
  const accounts = accountsWith(db, seqs);
  const exposed = why === 'retention' ? accounts.flatMap((account) => exposedLeaksOf(context, account)) : [];
  const result = remove();
  const removed = new Set(seqs);
  for (const owned of exposed) {
    const { finding, caseId } = owned.leak;
    if (finding === null ? caseId !== null && !getCase(db, caseId) : removed.has(finding))
      keepLeak(db, owned);
  }
  refreshOrForget(context, accounts);
  return result;
}

/** Removes the kept leaks that stopped being exposed a while ago. */
function pruneKeptLeaks(context: CaseContext): void {
  const { db, clock } = context;
  const ended = db
    .sql<Named>('DELETE FROM kept_leaks WHERE ended_at < ? RETURNING organisation, username')
    .all(clock.now() - ENDED_LEAKS_KEPT);
  refreshOrForget(context, accountsOf(db, ended));
}

/** A directory is also asked about people who turn out to have no leak. */
function pruneAnswers(context: CaseContext): void {
  const { db, clock } = context;
  const unused = db.sql<AccountKey>(`
    SELECT organisation, name FROM account_answers AS own
    WHERE NOT EXISTS (SELECT 1 FROM accounts WHERE organisation = own.organisation AND name = own.name)
    GROUP BY 1, 2 HAVING max(answer ->> 'at') < ?
  `);
  refreshOrForget(context, unused.all(clock.now() - UNUSED_ANSWERS_KEPT));
}

function isOfErased(eraser: Eraser, organisation: string, name: string): boolean {
  const { owner } = eraser;
  return isErasedAccount(eraser, name) || ('accounts' in owner && owner.organisation === organisation);
}

/** A kept leak that `goes` belongs to whoever is being erased. Any other only loses its site. */
type KeptToErase = Named & { row: number; goes: boolean };

function keptLeaksToErase(db: Database, eraser: Eraser): KeptToErase[] {
  const { owner, isProseOnly } = eraser;
  return db
    .sql<Named & { row: number; site: string; domain: string }>(
      'SELECT rowid AS row, organisation, username, site, domain FROM kept_leaks',
    )
    .all()
    .flatMap(({ site, domain, ...leak }) => {
      const goes =
        isOfErased(eraser, leak.organisation, leak.username) ||
        ('domain' in owner && domain === owner.domain);
      return goes || (!isProseOnly && mentions(eraser, site)) ? { ...leak, goes } : [];
    });
}

/** Takes the erased out of all that accounts keep. Call it once their findings and machine logins are gone. */
function eraseFromAccounts(context: CaseContext, eraser: Eraser, kept: KeptToErase[]): void {
  const { db } = context;
  const { forgets } = eraser;
  for (const { row, goes } of kept)
    db.sql(
      `${goes ? 'DELETE FROM kept_leaks' : "UPDATE OR REPLACE kept_leaks SET site = ''"} WHERE rowid = ?`,
    ).run(row);

  const names = db.sql<AccountKey>(`
    SELECT organisation, name FROM accounts UNION SELECT organisation, name FROM account_answers
    UNION SELECT organisation, name FROM account_names UNION SELECT organisation, account FROM account_names
  `);
  const erased: AccountKey[] = [];
  for (const account of names.iterate())
    if (isOfErased(eraser, account.organisation, account.name)) erased.push(account);
  // An alias of an erased name may have leaks of its own, which then make an account by themselves.
  const unlinked = erased.flatMap((account) => {
    removeAnswers(db, account);
    return db
      .sql<AccountKey & { account: string }>(
        'DELETE FROM account_names WHERE organisation = :organisation AND :name IN (name, account) RETURNING *',
      )
      .all(account)
      .flatMap(({ organisation, name, account: other }) =>
        [name, other].map((one) => ({ organisation, name: one })),
      );
  });
  refreshOrForget(context, [...accountsOf(db, kept), ...erased, ...unlinked]);

  eraseFromReviews(db, eraser);

  if (!forgets) return;
  blankDomain(db, 'verified_changes', forgets);
  db.sql(`
    INSERT INTO exposure_log SELECT organisation, at, ?, severity_before, severity, state, count
    FROM exposure_log WHERE domain = ? ON CONFLICT DO UPDATE SET count = count + excluded.count
  `).run(ERASED, forgets);
  db.sql('DELETE FROM exposure_log WHERE domain = ?').run(forgets);
}

/** Moves accounts to another organisation's key. A name that both organisations have becomes one account. */
function moveAccounts(context: CaseContext, from: string, to: string): void {
  const { db } = context;
  if (from === to) return;
  forgetReview(db, from);
  const shared = db
    .sql<string>(`
      SELECT name FROM accounts AS own WHERE organisation = :from AND (
        EXISTS (SELECT 1 FROM accounts WHERE organisation = :to AND name = own.name)
        OR EXISTS (SELECT 1 FROM account_names WHERE organisation = :to AND name = own.name)
      )
    `)
    .pluck()
    .all({ from, to });
  for (const table of ['account_names', 'account_answers', 'kept_leaks', 'verified_changes']) {
    db.sql(`UPDATE OR IGNORE ${table} SET organisation = ? WHERE organisation = ?`).run(to, from);
    db.sql(`DELETE FROM ${table} WHERE organisation = ?`).run(from);
  }
  // Under the old key they have no leaks left, so this removes them.
  const refresh = (accounts: AccountKey[]) =>
    updateAccounts(context, (updater) => accounts.forEach(updater.refresh), { movesCases: false });
  refresh(shared.map((name) => ({ organisation: from, name })));
  db.sql('UPDATE accounts SET organisation = ? WHERE organisation = ?').run(to, from);
  moveCounts(db, 'account_totals', 'domain, state, severity', from, to);
  moveCounts(db, 'exposure_log', LOG_KEY, from, to);
  refresh(shared.map((name) => accountNamed(db, to, name)));
}

/** The accounts of these findings, and the accounts on the machines of their cases. */
function accountsWith(db: Database, seqs: number[]): AccountKey[] {
  const select = db.sql<Named>(`
    WITH own AS (
      SELECT organisation, case_id, subject FROM findings CROSS JOIN cases ON cases.id = case_id
      WHERE ${oneOf('seq', 'seqs')} AND ${IS_LEAK}
    )
    SELECT organisation, subject AS username FROM own
    UNION SELECT organisation, username FROM (SELECT DISTINCT organisation, case_id FROM own) JOIN machine_logins USING (case_id)
  `);
  return accountsOf(db, select.all({ seqs: JSON.stringify(seqs) }));
}

function exposedLeaksOf(context: CaseContext, account: AccountKey): OwnedLeak[] {
  const evidence = evidenceIn(answersOf(context.db, account));
  return leaksOf(context, account)
    .filter((leak) => stateOf(leak, evidence) === 'exposed')
    .map((leak) => ({ organisation: account.organisation, leak }));
}

function refreshOrForget(context: CaseContext, accounts: AccountKey[]): void {
  if (accounts.length === 0) return;
  updateAccounts(
    context,
    ({ refresh }) => {
      for (const account of accounts) {
        if (refresh(account).length > 0) continue;
        removeAnswers(context.db, account);
        removeNames(context.db, account);
      }
    },
    { movesCases: false },
  );
}
