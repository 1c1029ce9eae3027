/** `1 login`, `40,000 logins` */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount.toLocaleString('en-US')} ${amount === 1 ? singular : plural}`;
}

/** `a`, `a and b`, `a, b and 12 others` */
export function listSome(items: readonly string[], most: number): string {
  const shown = items.slice(0, most);
  if (items.length > most) shown.push(count(items.length - most, 'other'));
  const last = shown.pop() ?? '';
  return shown.length > 0 ? `${shown.join(', ')} and ${last}` : last;
}
