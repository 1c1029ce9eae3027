import { defang, inert } from '../../core/inert-text.ts';
import type { CoverageGap, Omitted } from '../../core/notice.ts';
import { DAY } from '../../core/time.ts';
import { count, listSome } from '../../core/wording.ts';
import { SOURCE_LABELS } from './labels.ts';
import type { Card, Fact, Tally, Trend } from './model.ts';

export const STEPS_LABEL = 'Do now';

/** Text that somebody else wrote, made fit to show. Clipped twice, because defanging lengthens it. */
export function shown(text: string, maxLength = 100): string {
  return inert(defang(inert(text, maxLength)), maxLength);
}

export function shownList(items: string[], most = 3): string {
  return listSome(
    items.map((item, index) => (index < most ? shown(item, 80) : item)),
    most,
  );
}

type Optional = string | false | null | undefined;

export function dotted(...parts: Optional[]): string {
  return parts.filter(Boolean).join(' · ');
}

/** The facts that have a value, in the order given. */
export function facts(values: Record<string, Optional>): Fact[] {
  return Object.entries(values).flatMap(([label, value]) => (value ? [{ label, value }] : []));
}

export function number(amount: number): string {
  return amount.toLocaleString('en-US');
}

/** `2 Jan`, in UTC, with the year unless it is that of `now`. */
export function day(time: number, now: number): string {
  const [, date, month, year] = new Date(time).toUTCString().split(' ');
  const isThisYear = Number(year) === new Date(now).getUTCFullYear();
  return `${Number(date)} ${month}${isThisYear ? '' : ` ${year}`}`;
}

/** `today`, `3 days ago`, `2 years ago`: in UTC days, so that it agrees with `day`. */
function ago(time: number, now: number): string {
  const days = Math.floor(now / DAY) - Math.floor(time / DAY);
  if (days < 0) return 'in the future';
  if (days < 2) return days === 0 ? 'today' : 'yesterday';
  if (days < 61) return `${days} days ago`;
  return days < 730 ? `${Math.floor(days / 30.4)} months ago` : `${Math.floor(days / 365)} years ago`;
}

/** `2 Jan (3 days ago)` */
export function dated(time: number | null, now: number): string | null {
  return time === null ? null : `${day(time, now)} (${ago(time, now)})`;
}

/** `5 Jan` and `08:00` on the clocks of a time zone. */
export function localTime(time: number, timeZone: string): { date: string; clock: string } {
  const parts = new Intl.DateTimeFormat('en-US', {
    timeZone,
    day: 'numeric',
    month: 'short',
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
  }).formatToParts(time);
  const part = Object.fromEntries(parts.map(({ type, value }) => [type, value]));
  return { date: `${part.day} ${part.month}`, clock: `${part.hour}:${part.minute}` };
}

/** `5 Jan 08:00` */
export function moment(time: number, timeZone: string): string {
  const { date, clock } = localTime(time, timeZone);
  return `${date} ${clock}`;
}

/** `combolists for example[.]com: the key was refused` */
export function gapPhrase({ source, domains, reason }: CoverageGap): string {
  const where = domains.length > 0 ? ` for ${shownList(domains)}` : '';
  return `${SOURCE_LABELS[source]}${where}: ${inert(reason, 160)}`;
}

export function cardTitle({ label, headline }: Card): string {
  return dotted(label, headline);
}

export function moreItemsPhrase({ moreItems }: Card): string | null {
  return moreItems > 0 ? `and ${number(moreItems)} more` : null;
}

export function omittedPhrase({ groups, findings }: Omitted): string | null {
  if (groups === 0) return null;
  const size = findings > 0 ? ` with ${count(findings, 'finding')}` : '';
  return `Not shown: ${count(groups, 'more group')}${size}. "leakbell findings" lists everything.`;
}

export function talliesPhrase(tallies: Tally[]): string {
  return dotted(...tallies.map(({ amount, label }) => `${number(amount)} ${label}`));
}

/** Each day's height from 0 to `top`. Only a day with nothing is 0, however tall the others are. */
export function trendHeights({ days }: Trend, top: number): number[] {
  const most = Math.max(1, ...days.map((entry) => entry.count));
  return days.map((entry) => Math.ceil((entry.count / most) * top));
}

export function sparkline(trend: Trend): string {
  const bars = trendHeights(trend, 7).map((height) => '▁▂▃▄▅▆▇█'[height]);
  return `${trend.firstDay} ${bars.join('')} ${trend.lastDay}`;
}
