import { z } from 'zod';
import type { KeyPath, Mistake } from './config-error.ts';

type Issue = z.core.$ZodIssue;

const SHAPES: Record<string, string> = {
  string: 'a single value',
  object: 'a set of keys, each written "key: value"',
  record: 'a set of names, each written "name: value"',
  array: 'a list',
  boolean: 'true or false',
  number: 'a number',
  int: 'a whole number',
};

/** Words zod's own issues, without quoting a value. A schema's own message comes first. */
export const wordIssue: z.core.$ZodErrorMap = (issue) => {
  if (issue.input === undefined) return 'is required';
  if (issue.input === null || issue.input === '') return 'is empty';
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${SHAPES[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return mustBeOneOf(issue.input, issue.values.map(String));
    case 'unrecognized_keys': {
      const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
      return issue.keys.map((key) => `is not a known key${advice(key, known)}`).join('\n');
    }
    default:
      return undefined;
  }
};

export function mustBeOneOf(typed: unknown, allowed: string[]): string {
  const meant = likelyMeant(String(typed), allowed);
  return `must be one of ${allowed.join(', ')}${meant ? `: did you mean ${meant}?` : ''}`;
}

function advice(key: string, known: string[]): string {
  if (/\S:\S/.test(key)) return ': a colon needs a space after it';
  const meant = likelyMeant(key, known);
  return meant ? `: did you mean ${meant}?` : `: the keys here are ${known.join(', ')}`;
}

/** One mistake for each thing to fix, from issues worded by `wordIssue`. */
export function toMistakes(issues: Issue[], parent: KeyPath = []): Mistake[] {
  return issues.flatMap((issue) => {
    const path = [...parent, ...issue.path];
    if (issue.code === 'unrecognized_keys') {
      const causes = issue.message.split('\n');
      return issue.keys.map((key, index) => ({
        path: [...path, key],
        cause: causes[index] ?? issue.message,
      }));
    }
    if (issue.code === 'invalid_key') return toMistakes(issue.issues, path);
    // Of a key's several forms, the one with the right shape is the one that was meant.
    const meant = issue.code === 'invalid_union' && issue.errors.find((form) => !form.some(isWrongShape));
    return meant ? toMistakes(meant, path) : [{ path, cause: issue.message }];
  });
}

function isWrongShape({ code, path }: Issue): boolean {
  return code === 'invalid_type' && path.length === 0;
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
