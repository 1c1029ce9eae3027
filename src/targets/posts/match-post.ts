import { isWithin } from '../../base/text/hosts.ts';
import { findKeyword, findMention, holdsDomain, type Names } from './mentions.ts';
import { type Searchable, searchable } from './spellings.ts';
import { cutPartOf, findCutName, findWholeName, headlinesDomain, opensWithDomain } from './titles.ts';

/** Least to most sure that the post is about the company. Ids of edited posts are made from these words. */
export const MATCHES = [
  'too-long',
  'text',
  'victim-name-part',
  'cut-title',
  'victim-name',
  'victim-domain',
] as const;

export interface PostMatch {
  match: (typeof MATCHES)[number];
  /** The domain or keyword that matched. */
  term: string;
}

/** A post, made searchable once and not once for each of hundreds of domains. */
export interface PostText {
  victimHosts: string[];
  /** As it is written, and as a name, in which a comma ends nothing. */
  title: Searchable;
  titleAsName: Searchable;
  victim: Searchable;
  /** What is left of a name that the leak site cut short. */
  cutNames: string[];
  all: Searchable;
}

export function postText(post: {
  title?: string;
  description?: string;
  victim?: string;
  victimHosts?: string[];
}): PostText {
  const { title, description, victim, victimHosts = [] } = post;
  const titleAsName = searchable(title?.replaceAll(',', ' '));
  const victimName = searchable(victim?.replaceAll(',', ' '));
  return {
    victimHosts,
    title: searchable(title),
    titleAsName,
    victim: victimName,
    // With the victim's site at hand, there is no need to guess from a cut name.
    cutNames:
      victimHosts.length > 0 ? [] : [titleAsName, victimName].flatMap((name) => cutPartOf(name) ?? []),
    all: searchable(title, description, victim),
  };
}

/** A leak site often names its victim in the title alone. */
export function matchPost(post: PostText, names: Names): PostMatch | null {
  const { victimHosts, title, titleAsName, victim, cutNames, all } = post;
  const isInTitle = victimHosts.length > 0 ? opensWithDomain : headlinesDomain;
  if (hasVictimHost(post, names) || holdsDomain(victim, names) || isInTitle(title, names))
    return { match: 'victim-domain', term: names.domain };
  return (
    matched('victim-name', findWholeName(victim, names) ?? findWholeName(titleAsName, names)) ??
    matched('cut-title', cutNames.map((letters) => findCutName(letters, names)).find(Boolean)) ??
    matched('victim-name-part', findKeyword(victim, names)) ??
    matched('text', findMention(all, names))
  );
}

export function hasVictimHost({ victimHosts }: PostText, { domain, isOthers }: Names): boolean {
  return victimHosts.some((host) => isWithin(host, domain) && !isOthers?.(host));
}

function matched(match: PostMatch['match'], term: string | undefined): PostMatch | null {
  return term === undefined ? null : { match, term };
}

export function isSurer(one: PostMatch, other: PostMatch | null): boolean {
  return other === null || MATCHES.indexOf(one.match) > MATCHES.indexOf(other.match);
}
