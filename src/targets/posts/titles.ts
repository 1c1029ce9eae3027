import { domainPlaces, keywordPlaces, type Names, spellingsOf } from './mentions.ts';
import { type Searchable, searchable, UNSPACED } from './spellings.ts';

// Whom a post's title names as its victim. Every repetition in these patterns is bounded, and they are tried
// only where a name stands, so a long title takes linear time.

/** Between the parts of a title, as in `Sample Works | example.com - 200GB`. */
const SEPARATOR = String.raw`[|()[\]:;•【】]| [\p{Pd}/]|\p{Pd} `;
/** These may be written with full stops, as in `S.p.A.` */
const SHORT_LEGAL_FORMS =
  'ab ag aps as asa bhd bv co corp decv doo eirl ev gmbh inc jsc kft kg kk lda llc lllp llp lp ltd ltda mbh nv ohg oy ' +
  'oyj pc pjsc plc pllc pt pte pty pvt sa sac sarl sas sau sdn se sl slu spa spzoo srl sro tbk ооо оао зао пао ао';
const LEGAL_FORMS =
  'a/s and company corporation group groupe grupo gruppe gruppo holding holdings incorporated limited the ' +
  '株式会社 有限会社 合同会社 グループ 株 股份 有限公司 有限责任公司 集团 集團 주식회사 주';
const LEAK_WORDS =
  'breach breached data database disclosed dump files full hacked leak leaked leaks new part published update updated';
const SIZE = String.raw`\d{1,6}(?:[.,]\d{1,3})? ?[kmgt]b|(?<=part )\d{1,2}`;
const HOST = String.raw`(?:https?://)?(?:[a-z\d-]{2,63}\.){1,3}[a-z]{2,24}`;
const NOT_OF_A_NAME = [
  ...SHORT_LEGAL_FORMS.split(' ').map((form) => [...form].join(String.raw`(?:\. ?| )?`)),
  ...`${LEGAL_FORMS} ${LEAK_WORDS}`.split(' '),
  SIZE,
  `(?<= )${HOST}`,
].join('|');
const SPACED_LETTER = String.raw`[a-z\d\p{sc=Cyrillic}]`;
const GAP = String.raw`[ \p{P}\p{S}]{0,4}`;
const PADDING = `(?:${GAP}(?<!${SPACED_LETTER})(?:${NOT_OF_A_NAME})(?!${SPACED_LETTER})){0,5}${GAP}`;
const NAME_BEGINS = new RegExp(`(?<=(?:^|${SEPARATOR})${PADDING})`, 'uy');
const NAME_ENDS = new RegExp(`${PADDING}(?:$|${SEPARATOR})`, 'uy');

const BEFORE_DOMAIN = String.raw`(?:[a-z]{1,8}://)?(?:[\p{L}\p{N}-]{1,63}\.){0,8}`;
const PREPOSITION = String.raw`\b(?:about|against|at|by|for|from|in|like|of|on|to|via|with)`;
const OPENS_TITLE = new RegExp(`(?<=^${BEFORE_DOMAIN})`, 'uy');
const STANDS_APART = new RegExp(
  String.raw`(?<=(?:^|${SEPARATOR}|[,"“«#\p{So}]|(?<!${PREPOSITION}) )${BEFORE_DOMAIN})`,
  'uy',
);

const CUT_PART = new RegExp(String.raw`(?:${SEPARATOR}|^)(?!.*(?:${SEPARATOR}))(.+?)\.{2,}$`, 'u');
const LONGEST_CUT_PART = 200;
/** Fewer letters begin too many names. In scripts without spaces, half as many are enough. */
const SHORTEST_CUT_PART = 8;

/** Whether the title begins with the domain, a host in it, or a URL there. */
export function opensWithDomain(title: Searchable, names: Names): boolean {
  return [...domainPlaces(title, names)].some((at) => holdsAt(OPENS_TITLE, title.exact, at));
}

/** Whether the domain is in the title, and not only in an address, in a path or as in `Access to example.com`. */
export function headlinesDomain(title: Searchable, names: Names): boolean {
  return [...domainPlaces(title, names)].some((at) => holdsAt(STANDS_APART, title.exact, at));
}

/** The first keyword that is a whole name in `text`, less its legal form and such words as `leaked`. */
export function findWholeName(text: Searchable, { keywords }: Names): string | undefined {
  return keywords.find((keyword) =>
    [...keywordPlaces(text, keyword)].some(
      ({ start, end }) => holdsAt(NAME_ENDS, text.folded, end) && holdsAt(NAME_BEGINS, text.folded, start),
    ),
  );
}

/** The letters of the last part of a title that ends in an ellipsis, if they are enough to tell a name by. */
export function cutPartOf({ folded }: Searchable): string | undefined {
  if (!folded.endsWith('..')) return undefined;
  const part = CUT_PART.exec(folded.slice(-LONGEST_CUT_PART).replace(/https?:\/\/|\bwww\./g, ''))?.[1] ?? '';
  const letters = lettersOf(part);
  return letters.length >= SHORTEST_CUT_PART / (UNSPACED.test(letters) ? 2 : 1) ? letters : undefined;
}

/** The domain or the first keyword that begins with these letters. */
export function findCutName(letters: string, { domain, keywords }: Names): string | undefined {
  const begins = (name: string) => lettersOf(searchable(name).folded).startsWith(letters);
  return spellingsOf(domain).some(begins) ? domain : keywords.find(begins);
}

function lettersOf(name: string): string {
  return name.replace(/^ ?the | and |[^\p{L}\p{N}]/gu, '');
}

function holdsAt(sticky: RegExp, text: string, at: number): boolean {
  sticky.lastIndex = at;
  return sticky.test(text);
}
