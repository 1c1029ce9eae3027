import { inert } from '../../base/text/inert-text.ts';
import type { PeopleNotes } from '../person.ts';
import type { Role } from './columns.ts';
import { UnclearValue } from './mistake.ts';
import type { Cell } from './rows.ts';

/** Counted by kind, so that a column that is wrong on every line does not hide the others. */
const KEPT_OF_A_KIND = 5;

interface Warning {
  line: number;
  cause: string;
}

export type Warnings = ReturnType<typeof createWarnings>;

export function createWarnings() {
  const counts = new Map<Role | 'row', number>();
  const kept: Warning[] = [];
  let warningsLeftOut = 0;

  function add(kind: Role | 'row', line: number, cause: string): void {
    const count = (counts.get(kind) ?? 0) + 1;
    counts.set(kind, count);
    if (count <= KEPT_OF_A_KIND) kept.push({ line, cause });
    else warningsLeftOut += 1;
  }

  const inOrder = () => kept.toSorted((a, b) => a.line - b.line);

  return {
    add,
    first: (): Warning | undefined => inOrder()[0],

    /** The value, or else null and a warning. */
    accept<Value>({ line, column }: Cell, value: Value | UnclearValue): Value | null {
      if (!(value instanceof UnclearValue)) return value;
      add(column.role, line, `in the column "${column.header}", ${value.cause}`);
      return null;
    },

    notes: (): Omit<PeopleNotes, 'columns'> => ({
      warnings: inOrder().map(({ line, cause }) => inert(`line ${line}: ${cause}`)),
      warningsLeftOut,
    }),
  };
}
