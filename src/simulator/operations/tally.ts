/** How often each value occurs: the most frequent first, then alphabetically. Missing values are left out. */
export function tally(values: (string | null | undefined)[]): [value: string, count: number][] {
  const counts = new Map<string, number>();
  for (const value of values) {
    if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return [...counts].sort(([a, countA], [b, countB]) => countB - countA || a.localeCompare(b, 'en'));
}
