import { formatDuration } from '../time.ts';

/** `40,000` */
export function number(amount: number): string {
  return amount.toLocaleString('en-US');
}

/** `1 login`, `40,000 logins` */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${number(amount)} ${amount === 1 ? singular : plural}`;
}

/** `a`, `a and b`, `a, b and 12 others` */
export function listSome(items: readonly string[], most: number): string {
  const shown = items.slice(0, most);
  if (items.length > most) shown.push(count(items.length - most, 'other'));
  const last = shown.pop() ?? '';
  return shown.length > 0 ? `${shown.join(', ')} and ${last}` : last;
}

/** `5m ago`, or `never` */
export function ago(time: number | null, now: number): string {
  return time === null ? 'never' : `${formatDuration(Math.max(now - time, 0))} ago`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
