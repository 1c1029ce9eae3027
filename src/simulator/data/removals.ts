import { DAY } from '../../base/time.ts';
import { timeOf } from '../dates.ts';
import type { ListedRow } from './domain-leaks.ts';
import type { Random } from './random.ts';
import type { BreachAccountRow, Stream } from './rows.ts';
import type { Store } from './store.ts';

type List = Stream | 'breaches';
type Removed = ListedRow | BreachAccountRow;

/** A removed row is gone from every operation. Those that pick rows return them, and may find too few. */
export interface Removals {
  /** Takes rows that an add returned. */
  remove(...rows: object[]): void;
  /** By date, however lately they were indexed. */
  removeOldest(domain: string, list: List, count: number): Removed[];
  /** Among the rows that are dated, and were indexed, 30 days ago or more. */
  removeRandomOld(domain: string, list: List, count: number): Removed[];
}

const OLD = 30 * DAY;

export function createRemovals(store: Store, now: () => number, random: Random): Removals {
  function removeChosen(
    domain: string,
    list: List,
    choose: <Row>(rows: { row: Row; datedAt: number; indexedAt: number }[]) => { row: Row }[],
  ): Removed[] {
    if (list === 'breaches') {
      const { accounts, byName } = store.breachesOf(domain);
      const dates = new Map([...byName].map(([name, { first }]) => [name, timeOf(first.breach_date)]));
      const dated = accounts
        .list()
        .slice()
        .map((row) => {
          const datedAt = dates.get(row.database_name) ?? 0;
          return { row, datedAt, indexedAt: datedAt };
        });
      const rows = choose(dated).map(({ row }) => row);
      store.removeBreachAccounts(store.breachesOf(domain), rows);
      return rows;
    }
    const leaks = store.leaks.ofDomain(domain);
    const dated = [];
    for (const [row, { stream, owner, datedAt, indexedAt }] of leaks.filings) {
      if (stream === list && owner === 'staff') dated.push({ row, datedAt, indexedAt });
    }
    const rows = choose(dated).map(({ row }) => row);
    store.leaks.removeFrom(leaks, rows);
    return rows;
  }

  return {
    remove(...rows) {
      if (!rows.every((row) => store.remove(row))) {
        throw new Error('The simulator does not hold this row: pass what an add returned.');
      }
    },

    removeOldest: (domain, list, count) =>
      removeChosen(domain, list, (rows) => rows.sort((a, b) => a.datedAt - b.datedAt).slice(0, count)),

    removeRandomOld: (domain, list, count) =>
      removeChosen(domain, list, (rows) => {
        const until = now() - OLD;
        const old = rows.filter(({ datedAt, indexedAt }) => datedAt <= until && indexedAt <= until);
        const draw = () => old.splice(random.between(0, old.length - 1), 1);
        return Array.from({ length: count }, draw).flat();
      }),
  };
}
