import { stringify } from 'csv-stringify/sync';
import { cell } from '../../../base/text/inert-text.ts';
import type { Report } from '../report.ts';
import { CASE_LIST, publicCase, publicFigures } from './json.ts';

/** A value of the JSON, and the keys that lead to it. A place in a list is a number, from 1. */
type Leaf = [path: (string | number)[], value: string];

/** One row for each value of the JSON, so that the two cannot differ. */
export function* renderCsv(report: Report): Generator<string> {
  yield stringify([['section', 'item', 'figure', 'value']]);
  yield rowsOf(leavesOf(publicFigures(report), []));
  let place = 0;
  for (const one of report.criticalAndHigh.listed)
    yield rowsOf(leavesOf(publicCase(one), [CASE_LIST, ++place]));
}

function leavesOf(value: unknown, path: Leaf[0]): Leaf[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => leavesOf(item, [...path, index + 1]));
  if (typeof value !== 'object' || value === null) return [[path, String(value ?? '')]];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
}

function rowsOf(leaves: Leaf[]): string {
  const rows = leaves.map(([path, value]) => {
    const item = path.findIndex((key) => typeof key === 'number');
    const columns =
      item < 0
        ? [path.slice(0, -1).join('.') || 'report', '', path.at(-1)]
        : [path.slice(0, item).join('.'), path[item], path.slice(item + 1).join('.')];
    return [...columns, cell(value)];
  });
  return stringify(rows, { escape_formulas: true });
}
