import { formatTable } from '../src/cli/table.ts';

export interface Target {
  what: string;
  target: string;
  measured: string;
  isMet: boolean;
}

export function show(title: string, headers: string[], rows: (string | number)[][]): void {
  console.log(
    `\n${title}\n${formatTable(
      headers,
      rows.map((row) => row.map(String)),
    )}`,
  );
}

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** Not a number if there are no values, which meets no target. */
export function percentile(values: number[], fraction: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * fraction) - 1] ?? Number.NaN;
}

export function atMost(what: string, measured: number, limit: number, unit = ''): Target {
  return {
    what,
    target: `at most ${limit}${unit}`,
    measured: `${rounded(measured)}${unit}`,
    isMet: measured <= limit,
  };
}

export function atLeast(what: string, measured: number, limit: number, unit = ''): Target {
  return {
    what,
    target: `at least ${limit}${unit}`,
    measured: `${rounded(measured)}${unit}`,
    isMet: measured >= limit,
  };
}

export function rounded(value: number): number {
  return Number(value.toPrecision(3));
}
