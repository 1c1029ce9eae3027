import { inert } from '../base/text/inert-text.ts';
import { searchText, withoutSurroundings } from '../base/text/typed.ts';
import type { CaseContext } from '../cases/context.ts';
import { caseIdInFilter } from '../cases/filter.ts';
import { withoutLeft } from '../cases/organisations.ts';
import { caseOf } from '../cases/queries.ts';
import type { Page } from '../db/slices.ts';
import { knownOrganisation, knownWord, UnknownName } from '../findings/filter-words.ts';
import { SEVERITIES } from '../findings/finding.ts';
import { type Actor, type Reader, within } from '../targets/actor.ts';
import { ACCOUNT_STATES, type Account } from './account.ts';
import { recordsOf } from './leaks.ts';
import { type AccountFilter, findAccounts, listAccounts } from './queries.ts';

// What people type to find accounts, on a command line, on a page or through the API.

export const STATE_WORDS = [...ACCOUNT_STATES, 'all'] as const;

export type TypedAccountFilter = Partial<
  Record<'org' | 'severity' | 'state', string[]> & Record<'case' | 'account', string>
>;

export interface AccountSearch extends AccountFilter {
  /** Any alias, tag or prefix of one person's name. */
  name?: string;
}

/**
 * The conditions that can be checked with no database. A list is of the exposed, but a person is found in any state.
 * @throws FilterRefused
 */
export function plainSearchOf(typed: TypedAccountFilter): AccountSearch {
  const { account: name, state = name === undefined ? ['exposed'] : ['all'] } = typed;
  const states = state.map((word) => knownWord('state', STATE_WORDS, word));
  const caseId = caseIdInFilter(typed.case);
  return {
    name,
    caseId,
    severities: typed.severity?.map((word) => knownWord('severity', SEVERITIES, word)),
    states: ACCOUNT_STATES.filter((one) => states.includes(one) || states.includes('all')),
  };
}

/** @throws FilterRefused */
export function searchOf(context: CaseContext, actor: Actor, typed: TypedAccountFilter): AccountSearch {
  const search = plainSearchOf(typed);
  if (search.caseId !== undefined && !caseOf(context, actor, search.caseId))
    throw new UnknownName(`case ${inert(typed.case ?? '', 40)} is unknown.`);
  const named = typed.org?.map((key) => knownOrganisation(context, actor, key));
  const isOfAll = search.caseId === undefined && search.name === undefined;
  return {
    ...search,
    organisations: named ?? ((isOfAll && withoutLeft(context, actor).organisations) || undefined),
  };
}

/**
 * As `listAccounts`. A person has one account in each organisation at most, and those come on one page.
 * @throws Refused
 */
export function searchAccounts(
  context: CaseContext,
  reader: Reader,
  { name, ...filter }: AccountSearch,
  limit: number,
  after?: string,
): Page<Account, string> {
  if (name === undefined) return listAccounts(context, reader, filter, limit, after);
  const { organisations, caseId, states, severities } = filter;
  const find = (typed: string) => findAccounts(context, narrowedTo(reader, organisations), typed, caseId);
  const asTyped = find(name);
  const found = asTyped.length > 0 ? asTyped : find(searchText(withoutSurroundings(name)));
  const items = found.filter(
    ({ state, severity }) => (states?.includes(state) ?? true) && (severities?.includes(severity) ?? true),
  );
  return { items, next: null };
}

/** The same reader, with no more than these organisations in scope. */
export function narrowedTo<One extends Reader>(reader: One, organisations: string[] | undefined): One {
  return { ...reader, organisations: within(reader, { organisations }).organisations ?? null };
}

/** The findings and cases of a person, under all of their names. Nothing if the name is nobody's. */
export function recordsOfPerson(
  context: CaseContext,
  actor: Actor,
  name: string,
): { seqs: number[]; caseIds: number[] } | undefined {
  const records = findAccounts(context, actor, name).flatMap((account) => recordsOf(context, account));
  if (records.length === 0) return undefined;
  return {
    seqs: records.flatMap(({ finding }) => finding ?? []),
    caseIds: [...new Set(records.flatMap(({ caseId }) => caseId ?? []))],
  };
}
