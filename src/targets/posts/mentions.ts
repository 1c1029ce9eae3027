import { domainToUnicode } from 'node:url';
import { asciiHost, isHost } from '../../base/text/hosts.ts';
import type { WatchedDomain } from '../domain.ts';
import { whose } from '../owners.ts';
import { patternOf, type Searchable, UNSPACED } from './spellings.ts';

// Finds a company's domain or name in what criminals and reporters write.

const LETTER = /[\p{L}\p{N}\p{M}]/u;
/** In a script without spaces, a name of this many letters is not part of another word by chance. */
const UNMISTAKABLE = 4;
const LONGEST_HOST = 253;
/** Finding the edges of words in a script without spaces is slow. A name that occurs more often than this counts as found. */
const MOST_PLACES_JUDGED = 1000;

/** Made at its first use, since it loads a dictionary that few need. */
let words: Intl.Segmenter | undefined;

/** A domain, and the names that it goes by. */
export interface Names {
  domain: string;
  keywords: string[];
  /** Whether a host within the domain is another organisation's. */
  isOthers?(host: string): boolean;
}

export function namesOf(watched: WatchedDomain): Names {
  const isOthers = (host: string) => whose('domains', asciiHost(host), watched) === 'theirs';
  return { domain: watched.name, keywords: watched.keywords, isOthers };
}

/** The first keyword that stands in `text` as whole words. */
export function findKeyword(text: Searchable, { keywords }: Names): string | undefined {
  return keywords.find((keyword) => !keywordPlaces(text, keyword).next().done);
}

/** Where the keyword stands as whole words, in the `folded` text. */
export function* keywordPlaces(
  { folded }: Searchable,
  keyword: string,
): Generator<{ start: number; end: number }> {
  let places = 0;
  for (const { 0: found, index: start } of folded.matchAll(patternOf(keyword))) {
    const end = start + found.length;
    const isFrequent = ++places > MOST_PLACES_JUDGED && UNSPACED.test(found);
    if (isFrequent || (found && isEdge(folded, start, found) && isEdge(folded, end, found)))
      yield { start, end };
  }
}

export function holdsDomain(text: Searchable, names: Names): boolean {
  return !domainPlaces(text, names).next().done;
}

/** Where the domain begins in the `exact` text: at label boundaries, and in either spelling. */
export function* domainPlaces({ exact }: Searchable, { domain, isOthers }: Names): Generator<number> {
  for (const name of spellingsOf(domain)) {
    for (let at = exact.indexOf(name); at >= 0; at = exact.indexOf(name, at + 1)) {
      const end = at + name.length;
      // `www.example.com` and `example.com-200gb` count; `my-example.com` and `example.com.br` do not.
      const goesOn = exact[at - 1] === '-' || beginsLongerHost(name, exact.slice(end, end + LONGEST_HOST));
      if (goesOn || isOneWord(exact, at) || isOneWord(exact, end)) continue;
      if (exact[at - 1] !== '.' || !isOthers?.(hostEndingAt(exact, end))) yield at;
    }
  }
}

function beginsLongerHost(name: string, after: string): boolean {
  let host = name;
  for (const [part] of after.matchAll(/(?:\.|-+)[\p{L}\p{N}\p{M}]+/guy)) {
    host += part;
    if (isHost(host)) return true;
  }
  return false;
}

function hostEndingAt(text: string, end: number): string {
  return (
    text
      .slice(Math.max(0, end - LONGEST_HOST), end)
      .split(/[^\p{L}\p{N}._-]/u)
      .at(-1) ?? ''
  );
}

/** The domain if `text` holds it, or else a keyword. */
export function findMention(text: Searchable, names: Names): string | undefined {
  return holdsDomain(text, names) ? names.domain : findKeyword(text, names);
}

export function spellingsOf(domain: string): string[] {
  return domain.includes('xn--') ? [domain, domainToUnicode(domain) || domain] : [domain];
}

/** Letters on both sides of `at`, and no change between a script with spaces and one without. */
function isOneWord(text: string, at: number): boolean {
  const [before, after] = [text.charAt(at - 1), text.charAt(at)];
  return LETTER.test(before) && LETTER.test(after) && UNSPACED.test(before) === UNSPACED.test(after);
}

function isEdge(text: string, at: number, name: string): boolean {
  if (!isOneWord(text, at)) return true;
  if (!UNSPACED.test(text.charAt(at))) return false;
  // Korean joins its particles to the end of a name, and Japanese such words as `group`.
  const isEnd = text.endsWith(name, at) && (name.length >= UNMISTAKABLE - 1 || /\p{sc=Hangul}/u.test(name));
  if (isEnd || name.length >= UNMISTAKABLE) return true;
  const from = Math.max(at - 20, 0);
  words ??= new Intl.Segmenter('ja', { granularity: 'word' });
  return words.segment(text.slice(from, at + 20)).containing(at - from)?.index === at - from;
}
