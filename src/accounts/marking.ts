import { z } from 'zod';
import { shown } from '../base/text/phrases.ts';
import { count, listSome } from '../base/text/wording.ts';
import { assign } from '../cases/amend.ts';
import { caseName } from '../cases/case.ts';
import type { CaseContext } from '../cases/context.ts';
import { LEAKBELL } from '../cases/event.ts';
import { eventsOfCase, lastEventSeq } from '../cases/history.ts';
import { type CaseRef, caseToChange, checkedNote, Refused } from '../cases/refusal.ts';
import { getCase } from '../cases/table.ts';
import { type Triaged, type TriageTarget, triage } from '../cases/triage.ts';
import type { Done } from '../cases/undo.ts';
import type { Database } from '../db/database.ts';
import { defineSlot, field } from '../db/slot.ts';
import { oneOf } from '../findings/filter.ts';
import { findingBySeq } from '../findings/search.ts';
import { type Actor, EVERYBODY, type Reader } from '../targets/actor.ts';
import type { Account } from './account.ts';
import { markKeptLeaks } from './leaks.ts';
import { type AccountKey, accountNamed, distinctAccounts, storedNamesOf } from './names.ts';
import { countAccounts, findAccounts, listAccounts, readAccount } from './queries.ts';
import { accountsInCase } from './table.ts';
import { updateAccounts } from './update.ts';

// People's decisions, as far as they concern accounts.

export interface Marking {
  /** As typed: any alias, tag or prefix. */
  names: string[];
  /** Without it, in every case. */
  caseId?: number;
  status: 'resolved' | 'dismissed' | 'open';
  note?: string;
}

/** The last event whose decision the accounts have taken in. */
const followedSlot = defineSlot('accounts-followed', z.object({ seq: field.amount }));

/** A decision on a larger case is left to the worker, so that closing a case is quick at any size. */
const MOST_AT_ONCE = 1000;
const NAMES_SHOWN = 5;

/**
 * It takes no version, so that two people can mark different accounts of one case at once.
 * Answers what became of each case, and the accounts as they now are.
 * @throws Refused
 */
export function markAccounts(
  context: CaseContext,
  actor: Actor,
  { names, caseId, status, note }: Marking,
): { triaged: Triaged[]; accounts: Account[] } {
  const { db, clock } = context;
  checkedNote(note);
  return db.write(() => {
    if (caseId !== undefined) caseToChange(context, actor, { caseId });
    else if (actor.role !== 'responder')
      throw new Refused('forbidden', `${actor.name} may not change accounts.`);
    const accounts = accountsNamed(context, actor, names, caseId);
    const byCase = new Map<number, Triaged>();
    updateAccounts(context, (updater) => {
      for (const account of accounts) {
        const targets = account.cases.flatMap((id) => targetsIn(db, account, id));
        for (const one of triage(context, actor, {
          targets,
          status,
          note,
          account: account.label ?? account.name,
        }))
          byCase.set(one.after.id, joined(byCase.get(one.after.id), one));
        if (caseId === undefined)
          markKeptLeaks(db, account, status === 'open' ? null : { status, at: clock.now() });
        updater.refresh(account);
      }
    });
    return {
      // A case may have resolved itself since.
      triaged: [...byCase.values()].map((one) => ({ ...one, after: getCase(db, one.after.id) ?? one.after })),
      accounts: accounts.flatMap((account) => readAccount(context, actor, account, caseId) ?? []),
    };
  });
}

/**
 * Each account once, however often it is named.
 * @throws Refused if a name is nobody's
 */
export function accountsNamed(
  context: CaseContext,
  reader: Reader,
  names: string[],
  caseId?: number,
): Account[] {
  if (names.length === 0) throw new Refused('invalid', 'Name at least one account.');
  const accounts = names.flatMap((name) => {
    const found = findAccounts(context, reader, name, caseId);
    if (found.length > 0) return found;
    const where = caseId === undefined ? '' : ` in ${caseName(caseId)}`;
    throw new Refused('unknown', `There is no account ${shown(name)}${where}. Nothing was changed.`);
  });
  return distinctAccounts(accounts);
}

/**
 * A mark of an account covers all its tags. Where one of those is an account of its own, the findings are marked
 * singly, and the logins on a machine wait for the case.
 */
function targetsIn(db: Database, account: AccountKey, caseId: number): TriageTarget[] {
  const accounts = storedNamesOf(db, account);
  const where = `${oneOf('account', 'names')} AND case_id = :caseId`;
  const covered = db
    .sql<{ username: string; seq: number | null }>(`
      SELECT subject AS username, seq FROM findings INDEXED BY findings_by_account WHERE ${where}
      UNION ALL SELECT username, NULL FROM machine_logins WHERE ${where}
    `)
    .all({ names: JSON.stringify(accounts), caseId });
  const own = covered.filter(
    ({ username }) => accountNamed(db, account.organisation, username).name === account.name,
  );
  if (own.length === covered.length) return [{ caseId, accounts }];
  return own.flatMap(({ seq }) => (seq && findingBySeq(db, seq)) || []).map((finding) => ({ finding }));
}

function joined(earlier: Triaged | undefined, later: Triaged): Triaged {
  if (!earlier) return later;
  const marks = [...earlier.marks, ...later.marks];
  return { ...later, before: earlier.before, changed: earlier.changed + later.changed, marks };
}

interface Decided {
  seq: number;
  caseId: number;
  organisation: string;
  /** The finding's subject, if the decision was about one finding. Null for a whole case. */
  subject: string | null;
}

/** Brings accounts in line with what has been decided on cases and findings, where that is quick. */
export function followDecisions(context: CaseContext): void {
  const { db } = context;
  if (pendingDecisions(db).length === 0) return;
  updateAccounts(context, (updater) => {
    const pending = pendingDecisions(db);
    const sizeOf = ({ caseId, subject }: Decided) =>
      subject === null ? countAccounts(context, EVERYBODY, { caseId }).total : 1;
    const left = pending.filter((one) => sizeOf(one) > MOST_AT_ONCE);
    for (const one of pending.filter((decided) => !left.includes(decided)))
      for (const account of accountsDecidedOn(db, one)) updater.refresh(account);
    followedSlot(db).set({ seq: left[0] ? left[0].seq - 1 : lastEventSeq(db) });
  });
}

/** Brings accounts in line with decisions on cases of any size, in short transactions. It yields after each. */
export function* followAllDecisions(context: CaseContext): Generator<void> {
  const { db } = context;
  const throughSeq = lastEventSeq(db);
  const pending = pendingDecisions(db);
  const accounts = pending.flatMap((one) => accountsDecidedOn(db, one));
  for (let start = 0; start < accounts.length; start += MOST_AT_ONCE) {
    updateAccounts(context, (updater) =>
      accounts.slice(start, start + MOST_AT_ONCE).forEach(updater.refresh),
    );
    yield;
  }
  // Events that decide nothing are passed over now and then, so that they are not searched again and again.
  if (pending.length > 0 || throughSeq - followedSlot(db).get().seq > MOST_AT_ONCE)
    followedSlot(db).update(({ seq }) => ({ seq: Math.max(seq, throughSeq) }));
}

/**
 * The cases and findings with a decision that their accounts do not show yet, each once. Events that name an account
 * are left out, since `markAccounts` updates it at once. Acknowledging changes no account, unless it is an undo or
 * takes up a closed finding.
 */
function pendingDecisions(db: Database): Decided[] {
  return db
    .sql<Decided>(`
      SELECT min(events.seq) AS seq, events.case_id AS caseId, cases.organisation, subject
      FROM events INDEXED BY changes CROSS JOIN cases ON cases.id = events.case_id
        LEFT JOIN findings ON findings.seq = events.finding AND type IN ('updated', 'reopened')
      WHERE state IS NOT NULL AND events.seq > :seq AND events.account IS NULL AND iif(
        actor = :leakbell,
        type IN ('resolved', 'dismissed') AND NOT self_resolved,
        type IN ('resolved', 'dismissed', 'reopened', 'updated') OR type = 'acknowledged' AND (
          state -> 'restores' IS NOT NULL OR EXISTS (SELECT 1 FROM marks WHERE case_id = events.case_id AND at = events.at)
        )
      ) GROUP BY 2, 3, 4 ORDER BY 1
    `)
    .all({ ...followedSlot(db).get(), leakbell: LEAKBELL });
}

function accountsDecidedOn(db: Database, { caseId, organisation, subject }: Decided): AccountKey[] {
  return subject === null ? accountsInCase(db, caseId) : [accountNamed(db, organisation, subject)];
}

/** For a person who has just resolved a case or some of its accounts: a warning of what the directory contradicts, as inert text. */
export function closingWarning(context: CaseContext, reader: Reader, caseId: number): string | null {
  const { items, next } = listAccounts(context, reader, { caseId, states: ['exposed'] }, MOST_AT_ONCE);
  return contradictionIn(items, next !== null);
}

/** The `closingWarning` of each case in a decision. With several cases, each warning names its own. */
export function closingWarnings(context: CaseContext, reader: Reader, done: Done[]): string[] {
  return done.flatMap(({ after: { id } }) => {
    const warning = closingWarning(context, reader, id);
    if (warning === null) return [];
    return done.length > 1 ? `${caseName(id)}: ${warning}` : warning;
  });
}

/** Warns of the accounts that a person resolved though their password is unchanged. With `hasMore`, others were not looked at. */
export function contradictionIn(accounts: Account[], hasMore = false): string | null {
  const names = accounts
    .filter(({ logins }) => logins.some(({ isContradicted }) => isContradicted))
    .map(({ name, label }) => shown(label ?? name));
  if (names.length === 0) return null;
  const all = `${hasMore ? 'at least ' : ''}${count(names.length, 'account')}`;
  return names.length === 1 && !hasMore
    ? `The directory shows that the password of ${names[0]} has not changed since it leaked, so the account stays exposed.`
    : `The directory shows that the passwords of ${all} have not changed since they leaked, so they stay exposed: ${listSome(names, NAMES_SHOWN)}.`;
}

/**
 * As `amend`, but the status and the note are for some of a case's accounts. It too can be sent twice.
 * Answers those accounts as they now are.
 * @throws Refused
 */
export function amendAccounts(
  context: CaseContext,
  actor: Actor,
  ref: CaseRef,
  { names, status, note, owner }: Omit<Marking, 'caseId'> & { owner?: string | null },
): Account[] {
  const { caseId } = ref;
  return context.db.write(() => {
    caseToChange(context, actor, ref);
    const accounts = accountsNamed(context, actor, names, caseId);
    if (owner !== undefined) assign(context, actor, { caseId }, owner);
    const lastEvents = new Map(eventsOfCase(context.db, caseId).map((event) => [event.account, event]));
    return accounts.flatMap(({ name, label }) => {
      const last = lastEvents.get(label ?? name);
      const isRepeat = last?.actor === actor.name && last.note === checkedNote(note);
      const marking = { names: [name], caseId, status, note: isRepeat ? undefined : note };
      return markAccounts(context, actor, marking).accounts;
    });
  });
}
