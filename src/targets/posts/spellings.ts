// The ways in which one name gets written.

/** Scripts that put no space between a name and what stands beside it. */
export const UNSPACED = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{scx=Thai}]/u;
/** What a lost encoding leaves in place of a character. */
const LOST = '[\uFFFD?]{1,3}';
const ASCII_SPELLINGS = [...'abcdefghijklmnopqrstuvwxyz', 'ss', 'ae', 'oe'];
const SECOND_SPELLINGS: Record<string, string> = { ä: 'ae', ö: 'oe', ü: 'ue', ø: 'oe', å: 'aa' };

/** How many characters of one field are searched. Real posts have a few thousand. */
export const LONGEST_SEARCHED = 1_000_000;
/** Normalising a run of marks takes quadratic time, and no script needs so many. NFKC turns the two halfwidth signs into marks. */
const EXCESS_MARKS = /([\p{M}\uff9e\uff9f]{8})[\p{M}\uff9e\uff9f]+/gu;

const plainLetters = new Map<string, string>([['ı', 'i']]);
const patterns = new Map<string, RegExp>();

/** Domains are sought in `exact`, since an accent makes another domain, and keywords in `folded`. */
export interface Searchable {
  exact: string;
  folded: string;
  /** One of its texts was longer than `LONGEST_SEARCHED`, so a name may have been missed. */
  isTooLong: boolean;
}

/** No name is found across two of the texts. Defanging, which such posts often have, is undone. */
export function searchable(...texts: (string | undefined)[]): Searchable {
  const exact = texts
    .map((text = '') =>
      text
        .slice(0, LONGEST_SEARCHED)
        .replace(/[‘’`´ʼ]/g, "'")
        // Before NFKC, which would join the `TM` of `™` to the name, and spell out two whole Arabic phrases.
        .replace(/[™℠®©\ufdfa\ufdfb\p{Me}]/gu, ' ')
        // The selector that ends many an emoji is a mark, and would pass for a part of the next word.
        .replace(/[\p{Cf}\p{Variation_Selector}]/gu, '')
        .replace(EXCESS_MARKS, '$1')
        .normalize('NFKC')
        .toLowerCase()
        .replace(/\s+/g, ' ')
        .replace(/ ?[[({](?:\.|dot)[\])}] ?/g, '.')
        .trim(),
    )
    .join('\n');
  const isTooLong = texts.some((text = '') => text.length > LONGEST_SEARCHED);
  return { exact, folded: withoutAccents(exact), isTooLong };
}

/** For lower-case text. In other scripts than these, a mark makes another letter. */
function withoutAccents(text: string): string {
  return text
    .normalize('NFD')
    .replace(/(?<=[\p{sc=Latin}\p{sc=Greek}]\p{M}{0,3})\p{M}/gu, '')
    .normalize('NFC')
    .replaceAll('ς', 'σ')
    .replace(/(?![a-z])\p{sc=Latin}/gu, plainLetter);
}

/** `ø`, `ł` and `ß` have no accent to take off, but sort as their plain spellings do. */
function plainLetter(letter: string): string {
  if (!plainLetters.has(letter)) {
    const { compare } = new Intl.Collator('en', { sensitivity: 'base' });
    plainLetters.set(letter, ASCII_SPELLINGS.find((plain) => compare(plain, letter) === 0) ?? letter);
  }
  return plainLetters.get(letter) ?? letter;
}

/** What may be written in place of each piece of a name. The first rule that fits a piece holds. */
const PIECES: [piece: string, written: string][] = [
  ['(?<=.) ?& ?(?=.)| and ', '(?: ?[&+] ?|[ _-]and[ _-])'],
  [`(?<=${UNSPACED.source}) (?=${UNSPACED.source})`, ' ?'],
  // A comma or a full stop only where the name has one: elsewhere it may end a clause.
  ['(?<=.)[.,]+ (?=.)', '[.,]{0,2} '],
  [',', '[, ]'],
  [String.raw`(?<=.)[\p{Pd} _]+(?=.)`, String.raw`(?: ?\p{Pd} ?|[ _])`],
  [String.raw`(?<=\b\p{L})\.(?=\p{L}\b)`, String.raw`\.?`],
  ["'", `(?:'|${LOST})?`],
  [String.raw`(?<=\p{L}{3})s\b`, "'?s"],
];
const PIECE = new RegExp(`${PIECES.map(([piece]) => `(${piece})`).join('|')}|.`, 'gu');

/** Matches a name in the `folded` form of a text. */
export function patternOf(name: string): RegExp {
  const known = patterns.get(name);
  if (known) return known;
  const pieces = [...punctuated(searchable(name).exact).matchAll(PIECE)].map(
    ([piece, ...rules]) => PIECES[rules.findIndex(Boolean)]?.[1] ?? letterPattern(piece),
  );
  const pattern = new RegExp(pieces.join(''), 'gu');
  patterns.set(name, pattern);
  return pattern;
}

/** With the marks that others may add, as in `O'Brien S.A`. Its pattern makes each of them optional. */
function punctuated(name: string): string {
  return name
    .replace(/\.$/, '')
    .replace(/(?<= )[a-z]{2,3}$/, (form) => [...form].join('.'))
    .replace(/(?<=^| )[dlo](?=[a-z]{4})/g, "$&'");
}

function letterPattern(letter: string): string {
  const plain = withoutAccents(letter);
  if (plain === letter) return letter.replace(/[\\^$.*+?()[\]{}|/]/, '\\$&');
  return `(?:${plain}|${SECOND_SPELLINGS[letter] ?? plain}|${LOST})`;
}
