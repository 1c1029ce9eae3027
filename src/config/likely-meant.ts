/** The one of `known` that `typed` is most likely a slip for. */
export function likelyMeant(typed: string, known: readonly string[]): string | undefined {
  const bare = (text: string) => text.toLowerCase().replace(/[\s_-]/g, '');
  const word = bare(typed.slice(0, 80));
  const nearest = known
    .map((name) => ({ name, distance: editDistance(word, bare(name)) }))
    .filter(({ name, distance }) => distance <= (name.length > 5 ? 2 : 1))
    .sort((a, b) => a.distance - b.distance)[0];
  const overlaps = (name: string) =>
    Math.min(word.length, name.length) >= 3 && (word.includes(bare(name)) || bare(name).includes(word));
  return nearest?.name ?? known.find(overlaps);
}

/** Insertions, deletions, replacements and swaps of neighbours each count one. */
function editDistance(from: string, to: string): number {
  const rows: number[][] = [];
  const at = (i: number, j: number) => (i === 0 || j === 0 ? i + j : (rows[i]?.[j] ?? Infinity));
  for (let i = 1; i <= from.length; i++) {
    const row: number[] = [];
    rows[i] = row;
    for (let j = 1; j <= to.length; j++) {
      const swapped = i > 1 && j > 1 && from[i - 1] === to[j - 2] && from[i - 2] === to[j - 1];
      row[j] = Math.min(
        at(i - 1, j) + 1,
        at(i, j - 1) + 1,
        at(i - 1, j - 1) + (from[i - 1] === to[j - 1] ? 0 : 1),
        swapped ? at(i - 2, j - 2) + 1 : Infinity,
      );
    }
  }
  return at(from.length, to.length);
}
