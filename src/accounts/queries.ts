import { groupBy } from '../base/group-by.ts';
import { refang } from '../base/text/inert-text.ts';
import { personOf } from '../base/text/match.ts';
import type { CaseContext } from '../cases/context.ts';
import { Refused } from '../cases/refusal.ts';
import type { Database } from '../db/database.ts';
import { type Page, pageOf } from '../db/slices.ts';
import { COUNT_CONDITIONS, oneOf, whereClause } from '../findings/filter.ts';
import { SEVERITIES, type Severity, severityRank } from '../findings/finding.ts';
import { partOf, type Reader, within } from '../targets/actor.ts';
import { type Account, type AccountCounts, accountFrom, countsOf } from './account.ts';
import { answersOf } from './answers.ts';
import { leaksOf } from './leaks.ts';
import { type AccountKey, accountNamed, aliasesOf, withTag } from './names.ts';
import { ACCOUNT_STATES, type AccountState, type Leak } from './state.ts';

export interface AccountFilter {
  organisations?: string[];
  /** With it, an account's state, severity and logins are those within that case. */
  caseId?: number;
  severities?: Severity[];
  states?: AccountState[];
}

interface Total {
  organisation: string;
  state: AccountState;
  severity: number;
  count: number;
}

/** Where an account stands in a list: its state and severity as one number, then its latest leak and its id. */
type Place = [group: number, leakedAt: number, id: number];
type Row = AccountKey & { leakedAt: number; id: number };
type Listed = AccountKey & { place: Place };

const ACCOUNTS_PER_READ = 200;
const LAST = Number.MAX_SAFE_INTEGER;
const GROUPS = ACCOUNT_STATES.flatMap((state) =>
  SEVERITIES.toReversed().map((severity) => ({ state, severity: severityRank(severity) })),
);
const CONDITIONS = { ...COUNT_CONDITIONS, states: oneOf('state', 'states') };

export function countAccounts({ db }: CaseContext, reader: Reader, filter: AccountFilter): AccountCounts {
  return countsOf(totalsOf(db, reader, filter));
}

/** An organisation with none is left out. */
export function countAccountsByOrganisation(
  { db }: CaseContext,
  reader: Reader,
  filter: AccountFilter,
): Map<string, AccountCounts> {
  const totals = groupBy(totalsOf(db, reader, filter), ({ organisation }) => organisation);
  return new Map([...totals].map(([organisation, own]) => [organisation, countsOf(own)]));
}

/**
 * The exposed first, and of those the worst, and then the latest leak. Those of a case are in the order in which they came.
 * @param after the `next` of the page before
 * @throws Refused
 */
export function listAccounts(
  context: CaseContext,
  reader: Reader,
  filter: AccountFilter,
  limit: number,
  after?: string,
): Page<Account, string> {
  const { db } = context;
  const [from, ...past] = placeIn(after);
  return db.read(() => {
    const totals = totalsOf(db, reader, filter);
    const listed: Listed[] = [];
    for (const [group, { state, severity }] of GROUPS.entries()) {
      const organisations = totals.flatMap((one) =>
        one.state === state && one.severity === severity ? one.organisation : [],
      );
      if (group < from || organisations.length === 0) continue;
      const { where, values } = whereClause({ organisations, parts: reader.parts }, COUNT_CONDITIONS);
      const [leakedAt, id] = group === from ? past : [LAST, 0];
      for (const sql of filter.caseId === undefined ? inOrganisations(where) : [inCase(where)]) {
        const wanted = {
          ...values,
          caseId: filter.caseId,
          state,
          severity,
          leakedAt,
          id,
          limit: limit + 1 - listed.length,
        };
        for (const row of db.sql<Row>(sql).all(wanted))
          listed.push({ ...row, place: [group, row.leakedAt, row.id] });
      }
    }
    const { items, next } = pageOf(listed, limit, ({ place }) => place.join('_'));
    return { items: items.flatMap((key) => readAccount(context, reader, key, filter.caseId) ?? []), next };
  });
}

/** Yields the accounts from many short reads of the database. */
export function* iterateAccounts(
  context: CaseContext,
  reader: Reader,
  filter: AccountFilter,
): Generator<Account> {
  for (let after: string | undefined; ; ) {
    const { items, next } = listAccounts(context, reader, filter, ACCOUNTS_PER_READ, after);
    yield* items;
    if (next === null) return;
    after = next;
  }
}

/** By any alias, tag or prefix, as a person typed or pasted it. One for each organisation that has such an account. */
export function findAccounts(
  context: CaseContext,
  reader: Reader,
  typed: string,
  caseId?: number,
): Account[] {
  const { db } = context;
  const spellings = [typed, refang(typed)];
  return db.read(() =>
    organisationsWith(db, reader, spellings).flatMap((organisation) => {
      const find = (name: string) =>
        readAccount(context, reader, accountNamed(db, organisation, name), caseId);
      return find(typed) ?? find(refang(typed)) ?? [];
    }),
  );
}

/** The organisations that have an account or an alias of one of these names. It scans no accounts. */
function organisationsWith(db: Database, reader: Reader, usernames: string[]): string[] {
  const { where, values } = whereClause(within(reader, {}), CONDITIONS);
  const names = JSON.stringify([...new Set(usernames.flatMap((name) => [personOf(name), withTag(name)]))]);
  const isIn = (table: string) =>
    `EXISTS (SELECT 1 FROM ${table} WHERE organisation = known.organisation AND name IN (SELECT value FROM json_each(:names)))`;
  return db
    .sql<string>(`
      SELECT organisation FROM (SELECT DISTINCT organisation FROM account_totals WHERE ${where}) AS known
      WHERE ${isIn('accounts')} OR ${isIn('account_names')} ORDER BY organisation
    `)
    .pluck()
    .all({ ...values, names });
}

/** Nothing if the reader may know of none of its leaks, or it has none in the case. */
export function readAccount(
  context: CaseContext,
  reader: Reader,
  key: AccountKey,
  caseId?: number,
): Account | undefined {
  const leaks = leaksFor(context, reader, key).filter(
    (leak) => caseId === undefined || leak.caseId === caseId,
  );
  return leaks.length > 0
    ? accountFrom(key, aliasesOf(context.db, key), leaks, answersOf(context.db, key))
    : undefined;
}

export function leaksFor(context: CaseContext, reader: Reader, key: AccountKey): Leak[] {
  const domains = partOf(reader, key.organisation);
  return leaksOf(context, key).filter(({ domain }) => domains?.includes(domain) ?? true);
}

function totalsOf(db: Database, reader: Reader, filter: AccountFilter): Total[] {
  const { where, values } = whereClause(within(reader, filter), CONDITIONS);
  const table =
    filter.caseId === undefined
      ? 'account_totals'
      : '(SELECT organisation, totals.* FROM case_account_totals AS totals CROSS JOIN cases ON id = case_id)';
  return db
    .sql<Total>(
      `SELECT organisation, state, severity, sum(count) AS count FROM ${table} WHERE ${where} GROUP BY 1, 2, 3`,
    )
    .all(values);
}

/**
 * The rest of the accounts with the same date, and then the earlier ones. SQLite would not seek to the id in one
 * comparison of both, and a dump gives all its accounts one date.
 */
function inOrganisations(owned: string): string[] {
  const select = `SELECT organisation, name, leaked_at AS leakedAt, id FROM accounts INDEXED BY accounts_in_line
    WHERE ${owned} AND state = :state AND severity = :severity`;
  return [
    `${select} AND leaked_at = :leakedAt AND id < :id ORDER BY id DESC LIMIT +:limit`,
    `${select} AND leaked_at < :leakedAt ORDER BY leaked_at DESC, id DESC LIMIT +:limit`,
  ];
}

function inCase(owned: string): string {
  return `SELECT organisation, name, 0 AS leakedAt, id
    FROM case_accounts CROSS JOIN (SELECT id, organisation, name FROM accounts) ON id = account_id
    WHERE case_id = :caseId AND ${owned} AND state = :state AND severity = :severity AND account_id > :id
    ORDER BY account_id LIMIT +:limit`;
}

function placeIn(after: string | undefined): Place {
  if (after === undefined) return [-1, 0, 0];
  const [, group, leakedAt, id] = /^(\d{1,2})_(-?\d{1,15})_(\d{1,15})$/.exec(after) ?? [];
  if (id === undefined)
    throw new Refused(
      'invalid',
      'That is not a place in a list of accounts. Use the "next" of the page before.',
    );
  return [Number(group), Number(leakedAt), Number(id)];
}
