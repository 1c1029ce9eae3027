import { asciiHost } from '../base/text/hosts.ts';
import { inert, refang } from '../base/text/inert-text.ts';
import { normalise } from '../base/text/match.ts';
import { listSome } from '../base/text/wording.ts';
import { type Actor, mayKnow, within } from '../targets/actor.ts';
import { organisationKeyOf, type WatchedDomain } from '../targets/domain.ts';
import type { FindingContext, FindingSettings } from './context.ts';
import { countedTallies } from './totals.ts';

// What people type into a filter, on a page or a command line. A slip must not pass for an empty result,
// so a word that leakbell has never heard of is refused.

/** The message starts with the filter's name, and is for the person who typed it. */
export class FilterRefused extends Error {}

/** It names an organisation, a domain or a tag that does not exist, or none that the actor may know of. */
export class UnknownName extends FilterRefused {}

/** The one of `words` that was typed, in any letter case. */
export function knownWord<Word extends string>(
  filter: string,
  words: readonly Word[],
  typed: string,
  Refusal = FilterRefused,
): Word {
  const word = words.find((known) => normalise(known) === normalise(typed));
  if (word) return word;
  const choices = words.length > 0 ? `The choices are ${listSome(words, 20)}.` : 'The config names none.';
  throw new Refusal(`${filter} "${inert(typed, 40)}" is unknown. ${choices}`);
}

export function domainsKnownTo({ domains }: FindingSettings, actor: Actor): WatchedDomain[] {
  return [...domains.values()].filter((domain) => mayKnow(actor, organisationKeyOf(domain)));
}

/** One that has left the config is known for as long as it has findings. */
export function knownOrganisation({ settings, db }: FindingContext, actor: Actor, typed: string): string {
  const key = asciiHost(refang(typed));
  if (countedTallies(db, within(actor, { organisations: [key] })).length > 0) return key;
  return knownWord(
    'org',
    [...new Set(domainsKnownTo(settings, actor).map(organisationKeyOf))],
    key,
    UnknownName,
  );
}

export function knownTag(settings: FindingSettings, actor: Actor, typed: string): string {
  return knownWord(
    'tag',
    [...new Set(domainsKnownTo(settings, actor).flatMap(({ tags }) => tags))],
    typed,
    UnknownName,
  );
}

export function knownDomain({ settings, db }: FindingContext, actor: Actor, typed: string): string {
  const domain = asciiHost(refang(typed));
  const isWatched = domainsKnownTo(settings, actor).some(({ name }) => name === domain);
  if (isWatched || countedTallies(db, within(actor, { domains: [domain] })).length > 0) return domain;
  throw new UnknownName(`domain ${inert(domain, 80)} is not a watched domain, and has no stored findings.`);
}

/** Those of `named` that have one of `tags`. A list that is left out sets no condition. */
export function domainsMatching(
  settings: FindingSettings,
  named?: string[],
  tags?: string[],
): string[] | undefined {
  if (!tags) return named;
  const wanted = tags.map(normalise);
  return [...settings.domains.values()]
    .filter((domain) => domain.tags.some((tag) => wanted.includes(normalise(tag))))
    .map(({ name }) => name)
    .filter((name) => named?.includes(name) ?? true);
}
