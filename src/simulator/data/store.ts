import { registrable } from '../account.ts';
import { timeOf } from '../dates.ts';
import { LeakStore } from './leak-store.ts';
import type { BreachAccountRow, LookalikeRow, NewsRow, PostRow } from './rows.ts';
import { SortedRows } from './sorted-rows.ts';

interface Breach {
  /** The account that came first, which dates and describes the breach. */
  first: BreachAccountRow;
  /** Its place in the vendor's stable but unstated order. */
  rank: number;
  total: number;
}

interface DomainBreaches {
  byName: Map<string, Breach>;
  accounts: SortedRows<BreachAccountRow>;
}

/** Everything that the simulated vendor holds, sorted as it is served. */
export class Store {
  readonly leaks: LeakStore;
  readonly lookalikes = new SortedRows<LookalikeRow>();
  readonly lookalikesByDomain = new Map<string, SortedRows<LookalikeRow>>();
  readonly posts = new SortedRows<PostRow>();
  readonly news = new SortedRows<NewsRow>();
  readonly #breaches = new Map<string, DomainBreaches>();

  constructor(now: () => number) {
    this.leaks = new LeakStore(now);
  }

  /** Those that have rows of any kind. */
  domains(): string[] {
    const maps = [this.leaks.domains, this.#breaches, this.lookalikesByDomain];
    return [...new Set(maps.flatMap((map) => [...map.keys()]))];
  }

  breachesOf(domain: string): DomainBreaches {
    return this.#breaches.get(registrable(domain)) ?? { byName: new Map(), accounts: new SortedRows() };
  }

  /** `rank` places the breach if it is new. */
  addBreachAccount(domain: string, row: BreachAccountRow, rank: number): void {
    const breaches = this.breachesOf(domain);
    this.#breaches.set(registrable(domain), breaches);
    const breach = breaches.byName.get(row.database_name) ?? { first: row, rank, total: 0 };
    breaches.byName.set(row.database_name, breach);
    breach.total += 1;
    breaches.accounts.add(row, breach.rank);
  }

  removeBreachAccounts({ accounts, byName }: DomainBreaches, rows: BreachAccountRow[]): void {
    accounts.removeAll(new Set(rows));
    for (const { database_name } of rows) {
      const breach = byName.get(database_name);
      if (breach) breach.total -= 1;
    }
  }

  addLookalike(domain: string, row: LookalikeRow): void {
    const rows = this.lookalikesByDomain.get(domain.toLowerCase()) ?? new SortedRows();
    this.lookalikesByDomain.set(domain.toLowerCase(), rows);
    rows.add(row, timeOf(row.discovered_at));
    this.lookalikes.add(row, timeOf(row.discovered_at));
  }

  remove(row: object): boolean {
    if (this.lookalikes.remove(row)) {
      return [...this.lookalikesByDomain.values()].some((rows) => rows.remove(row));
    }
    if ('database_name' in row) {
      const breaches = [...this.#breaches.values()].find(({ accounts }) => accounts.remove(row));
      const breach = breaches?.byName.get(String(row.database_name));
      if (breach) breach.total -= 1;
      return breaches !== undefined;
    }
    return this.posts.remove(row) || this.news.remove(row) || this.leaks.remove(row);
  }
}
