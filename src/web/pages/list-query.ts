import type { AccountKey } from '../../accounts/names.ts';
import { recordsOfPerson } from '../../accounts/search.ts';
import type { Context } from '../../app/context.ts';
import { withoutSurroundings } from '../../base/text/typed.ts';
import { caseName } from '../../cases/case.ts';
import { caseIdInFilter, TO_DO } from '../../cases/filter.ts';
import type { FindingFilter } from '../../findings/filter.ts';
import { FilterRefused, knownWord } from '../../findings/filter-words.ts';
import { SEVERITIES, type Severity } from '../../findings/finding.ts';
import { filterOf, LONGEST_SEARCH } from '../../findings/typed-filter.ts';
import type { Actor } from '../../targets/actor.ts';

const SHARED = [
  'q',
  'org',
  'domain',
  'tag',
  'kind',
  'severity',
  'status',
  'origin',
  'since',
  'until',
  'case',
] as const;

/** Where in a list a page is: see paging.ts. */
const PAGING = ['before', 'page', 'trail'] as const;
/** These are made by the pages, and may be longer than anything typed. */
const UNLIMITED: string[] = ['account', 'trail'];

export const PARAMETERS = {
  cases: ['view', ...SHARED, 'owner', ...PAGING],
  findings: [...SHARED, 'account', ...PAGING],
  accounts: ['q', 'org', 'severity', 'state', 'case', 'format', ...PAGING],
} as const;

export type ListName = keyof typeof PARAMETERS;

/** As it was typed. */
export type ListQuery = Partial<Record<(typeof PARAMETERS)[ListName][number], string>>;

/**
 * A field that a form sends empty is no filter.
 * @throws FilterRefused
 */
export function parseListQuery(list: ListName, search: string): ListQuery {
  const fields = new URLSearchParams(search);
  const query: ListQuery = {};
  for (const name of PARAMETERS[list]) {
    const typed = fields.get(name)?.trim();
    if (typed && typed.length > LONGEST_SEARCH && !UNLIMITED.includes(name))
      throw new FilterRefused(`${name} is longer than ${LONGEST_SEARCH} characters.`);
    if (typed) query[name] = typed;
  }
  return query;
}

function searchOf(query: ListQuery): string {
  return `${new URLSearchParams(Object.entries(query).filter(([, value]) => value !== undefined))}`;
}

/** Relative to the base of the pages. */
export function listPath(list: ListName, query: ListQuery = {}): string {
  return [list, searchOf(query)].filter(Boolean).join('?');
}

/** @param list the one that it is reached from */
export function casePath(id: number, list?: ListQuery, part = ''): string {
  return `cases/${caseName(id)}${part}${fromPart(list)}`;
}

/** @param list the one that it is reached from */
export function findingPath(id: string, list?: ListQuery): string {
  return `findings/${id}${fromPart(list)}`;
}

function fromPart(list?: ListQuery): string {
  return list ? `?from=${encodeURIComponent(searchOf(list))}` : '';
}

export function accountPath({ name, organisation }: AccountKey): string {
  return withParameters(`accounts/${encodeURIComponent(name).replaceAll('%40', '@')}`, { org: organisation });
}

/** A path with these added to its query. */
export function withParameters(path: string, added: ListQuery | string): string {
  const search = typeof added === 'string' ? added : searchOf(added);
  return [path, search].filter(Boolean).join(path.includes('?') ? '&' : '?');
}

/** @throws FilterRefused */
export function severitiesOf(query: ListQuery): Severity[] | undefined {
  if (query.severity === undefined) return undefined;
  const word = knownWord('severity', [...SEVERITIES, 'urgent'], query.severity);
  return word === 'urgent' ? TO_DO.severities : [word];
}

/** A search for a known person's address or `CORP\name` is for all of their names, and for no name that holds it. */
export function personSearchedFor(context: Context, actor: Actor, text: string | undefined) {
  return text && /[@\\]/.test(text) ? recordsOfPerson(context, actor, text) : undefined;
}

/** @throws FilterRefused */
export function filterOfQuery(context: Context, actor: Actor, query: ListQuery): FindingFilter {
  const { q, org, domain, tag, kind, status, since, until, account } = query;
  const origin = query.origin && knownWord('origin', ['new', 'baseline'], query.origin);
  const caseId = caseIdInFilter(query.case);
  const alone = (typed?: string) => (typed ? [typed] : undefined);
  const typed = {
    org: alone(org),
    domain: alone(domain),
    tag: alone(tag),
    kind: alone(kind),
    status: alone(status),
    severity: severitiesOf(query),
    baseline: origin ? origin === 'baseline' : undefined,
    text: q && withoutSurroundings(q),
    since,
    until,
  };
  return {
    ...filterOf(context, actor, typed),
    caseId,
    account,
  };
}
