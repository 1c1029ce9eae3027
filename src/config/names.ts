import type { KeyPath } from './config-error.ts';

const WORD = /^(?:[A-Z]{1,12}|[A-Z]?[a-z]{1,14}(?:[A-Z][a-z]{1,12})?)?\d{0,2}$/;

/** Whether a message may show `text`: a few plain words, which no generated secret or URL is. */
export function looksLikeName(text: string): boolean {
  const words = text.split(/[_-]/);
  return text.length <= 40 && words.length <= 5 && words.every((word) => WORD.test(word));
}

/** `channels.soc.alerts[0].kinds`. A key that is among `secrets`, or could be one, is shown as `…`. */
export function formatPath(path: KeyPath, secrets: readonly string[]): string {
  return path
    .map((key, depth) => {
      if (typeof key === 'number') return `[${key}]`;
      const name = String(key);
      const isChannelName = depth === 1 && path[0] === 'channels';
      const isShown = looksLikeName(name) && (isChannelName || !/\d/.test(name)) && !secrets.includes(name);
      return `${depth > 0 ? '.' : ''}${isShown ? name : '…'}`;
    })
    .join('');
}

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
