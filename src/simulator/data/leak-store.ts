import { registrable } from '../account.ts';
import { timeOf } from '../dates.ts';
import type { Period } from '../parameters.ts';
import { DomainLeaks, type Filing, type ListedRow } from './domain-leaks.ts';
import type { InfectionDetails, LeakRow, StealerRow, Stream } from './rows.ts';
import { type Listing, SortedRows } from './sorted-rows.ts';

export interface Infection extends InfectionDetails {
  rows: StealerRow[];
}

/** Stealer and combolist rows, by domain, infection, username and hostname. */
export class LeakStore {
  readonly infections = new Map<number, Infection>();
  readonly domains = new Map<string, DomainLeaks>();
  /** Built on first use and dropped on a change: for a million rows they would double the memory. */
  #lookups: Partial<Record<'username' | 'hostname', Map<unknown, LeakRow[]>>> = {};

  readonly #now: () => number;

  constructor(now: () => number) {
    this.#now = now;
  }

  add(domain: string, rows: ListedRow[], given: Omit<Filing, 'addedAt'>): void {
    const filing = { ...given, addedAt: this.#now() };
    const leaks = this.ofDomain(domain);
    this.domains.set(leaks.name, leaks);
    for (const row of rows) leaks.add(row, filing);
    this.#lookups = {};
  }

  /** Rows with a known `log_id` join that infection. */
  addInfection(
    domain: string,
    rows: StealerRow[],
    details: InfectionDetails,
    filing: Pick<Filing, 'indexedAt' | 'owner'>,
  ): void {
    const [first] = rows;
    if (!first) return;
    this.add(domain, rows, { stream: 'stealer', datedAt: timeOf(first.log_date), ...filing });
    const known = this.infections.get(first.log_id);
    known?.rows.push(...rows);
    if (known) known.unlisted.push(...details.unlisted);
    else this.infections.set(first.log_id, { ...details, rows: [...rows] });
  }

  remove(row: object): boolean {
    const held = row as ListedRow;
    const leaks = [...this.domains.values()].find(({ filings }) => filings.has(held));
    if (leaks) this.removeFrom(leaks, [held]);
    return leaks !== undefined;
  }

  removeFrom(leaks: DomainLeaks, rows: ListedRow[]): void {
    leaks.remove(rows);
    for (const row of rows) {
      const infection = row.data_type === 'stealer' && this.infections.get(row.log_id);
      if (infection) infection.rows = infection.rows.filter((other) => other !== row);
    }
    this.#lookups = {};
  }

  /** Gives each of the domain's infections the next id, in all of its rows. */
  renumber(domain: string, nextId: () => number): void {
    const rows = [...this.ofDomain(domain).filings.keys()].filter((row) => row.data_type === 'stealer');
    for (const oldId of new Set(rows.map((row) => row.log_id))) {
      const infection = this.infections.get(oldId);
      if (!infection) continue;
      const id = nextId();
      for (const row of infection.rows) row.log_id = id;
      this.infections.delete(oldId);
      this.infections.set(id, infection);
    }
  }

  /** A subdomain's rows are held with those of its registrable domain. */
  ofDomain(domain: string): DomainLeaks {
    return this.domains.get(registrable(domain)) ?? new DomainLeaks(registrable(domain));
  }

  /** An exact, case-sensitive match. */
  matching(
    field: 'username' | 'hostname',
    value: string,
    type: Stream | 'all',
    period?: Period,
  ): Listing<LeakRow> {
    this.#lookups[field] ??= this.#groupBy(field);
    const sorted = new SortedRows<LeakRow>();
    for (const row of this.#lookups[field].get(value) ?? []) {
      if (type === 'all' || type === row.data_type) sorted.add(row, timeOf(row.log_date));
    }
    return sorted.list(period);
  }

  #groupBy(field: 'username' | 'hostname'): Map<unknown, LeakRow[]> {
    const groups = new Map<unknown, LeakRow[]>();
    for (const { filings } of this.domains.values()) {
      for (const row of filings.keys()) {
        if (row.data_type === 'raw') continue;
        const value: unknown = Reflect.get(row, field);
        const group = groups.get(value);
        if (group) group.push(row);
        else groups.set(value, [row]);
      }
    }
    return groups;
  }
}
