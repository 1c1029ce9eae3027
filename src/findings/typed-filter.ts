import { z } from 'zod';
import { inert } from '../base/text/inert-text.ts';
import { parseDuration, searchText } from '../base/text/typed.ts';
import { DAY } from '../base/time.ts';
import type { Actor } from '../targets/actor.ts';
import type { FindingContext } from './context.ts';
import type { FindingFilter } from './filter.ts';
import {
  domainsMatching,
  FilterRefused,
  knownDomain,
  knownOrganisation,
  knownTag,
  knownWord,
} from './filter-words.ts';
import { SEVERITIES, STATUSES } from './finding.ts';
import { KINDS } from './kinds/kinds.ts';

/** For what comes over HTTP. */
export const LONGEST_SEARCH = 200;

/** The filters that the commands, the pages and the API share, as they were typed. */
export type TypedFilter = Partial<
  Record<'org' | 'domain' | 'tag' | 'kind' | 'severity' | 'status', string[]> &
    Record<'since' | 'until' | 'text', string> & { baseline: boolean }
>;

/**
 * The conditions that can be checked with no database.
 * @throws FilterRefused
 */
export function plainFilterOf(typed: TypedFilter, now: number): FindingFilter {
  const since = timeOf('since', typed.since, now, 0);
  const until = timeOf('until', typed.until, now, DAY);
  if (since !== undefined && until !== undefined && since >= until)
    throw new FilterRefused('since is later than until, so nothing could match.');
  return {
    kinds: typed.kind?.map((word) => knownWord('kind', KINDS, word)),
    severities: typed.severity?.map((word) => knownWord('severity', SEVERITIES, word)),
    statuses: typed.status?.map((word) => knownWord('status', STATUSES, word)),
    since,
    until,
    baseline: typed.baseline,
    text: typed.text && searchText(typed.text),
  };
}

/** @throws FilterRefused */
export function filterOf(context: FindingContext, actor: Actor, typed: TypedFilter): FindingFilter {
  const domains = typed.domain?.map((name) => knownDomain(context, actor, name));
  const tags = typed.tag?.map((tag) => knownTag(context.settings, actor, tag));
  return {
    ...plainFilterOf(typed, context.clock.now()),
    organisations: typed.org?.map((key) => knownOrganisation(context, actor, key)),
    domains: domainsMatching(context.settings, domains, tags),
  };
}

/** @param dayOffset where in a day that is given without a time the bound lies */
function timeOf(name: string, typed: string | undefined, now: number, dayOffset: number): number | undefined {
  if (typed === undefined) return undefined;
  const text = typed.trim();
  const day = z.iso.date().safeParse(text.replaceAll('/', '-')).data;
  if (day !== undefined) return Date.parse(day) + dayOffset;
  const age = parseDuration(text);
  if (typeof age === 'number') return now - age;
  if (z.iso.datetime({ offset: true }).safeParse(text).success) return Date.parse(text);
  throw new FilterRefused(
    `${name} "${inert(typed, 40)}" must be a real day, written year first (2027-01-05), ` +
      'a time with its zone (2027-01-05T09:00:00Z) or an age (7d).',
  );
}
