import { DAY, HOUR, MINUTE, SECOND } from '../time.ts';
import { refang } from './inert-text.ts';

// Values as people type or paste them. Where one is refused, the answer is the cause, which does not quote it.

const UNITS = new Map(Object.entries({ ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY }));
const LONGEST_DAYS = 36_500;

export function parseDuration(typed: string): number | { cause: string } {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)\s*([a-z]*)$/i.exec(typed) ?? [];
  if (amount && !unit) return { cause: 'needs a unit (ms, s, m, h or d), as in 5m' };
  // A capital M could be months.
  const size = UNITS.get(unit === 'M' ? unit : unit.toLowerCase());
  if (!size) return { cause: 'must be a number and one unit (ms, s, m, h or d), as in 90m' };
  const ms = Math.round(Number(amount) * size);
  return ms <= LONGEST_DAYS * DAY ? ms : { cause: `must be at most ${LONGEST_DAYS}d` };
}

/** What to search for, given text from an alert, a ticket or somebody's report, defanged in any of the usual ways. */
export function searchText(pasted: string): string {
  return refang(pasted.trim())
    .replace(/^(?:ID|Open):?\s+(?=[\da-f]{8,16}$)/i, '')
    .replace(/\s*[[({](?:@|at)[\])}]\s*/gi, '@')
    .replace(/\s*[[({](?:\.|dot)[\])}]\s*/gi, '.')
    .replace(/\[(:(?:\/\/)?)\]/g, '$1')
    .replace(/^hxxp/i, 'http')
    .replace(/(?<=\w)\/$/, '');
}

/** Without what comes along when a word is copied from a sentence or a mail's header, or a URL's query, which is never stored. */
export function withoutSurroundings(pasted: string): string {
  const bare = pasted
    .trim()
    .replace(/(?<=\w[>"')]?)[.,;]$/, '')
    .replace(/^[<"'(](\S+)[>"')]$/, '$1')
    .replace(/^[^<>]+<([^<>\s]+@[^<>\s]+)>$/, '$1');
  return /^(h[tx]{2}p|mailto:)/i.test(bare) ? bare.replace(/^mailto:|[?#].*/gi, '') : bare;
}
