import { timeOf } from '../dates.ts';
import type { InfectionDetails, LeakRow, RawRow, StealerRow, Stream } from './rows.ts';
import { SortedRows } from './sorted-rows.ts';

export type LeakStreams<Row> = Record<Stream | 'all', SortedRows<Row>>;

export interface Infection extends InfectionDetails {
  rows: StealerRow[];
}

function emptyStreams<Row>(): LeakStreams<Row> {
  return { all: new SortedRows(), stealer: new SortedRows(), combolist: new SortedRows() };
}

function addToStreams<Row>(streams: LeakStreams<Row>, stream: Stream, row: Row, time: number): void {
  streams[stream].add(row, time);
  streams.all.add(row, time);
}

/** Stealer and combolist rows, by domain, infection, username and hostname. */
export class LeakStore {
  readonly infections = new Map<number, Infection>();
  readonly #domains = new Map<string, LeakStreams<LeakRow | RawRow>>();
  /** Built on first use and dropped on a change: for a million rows they would double the memory. */
  #lookups: Partial<Record<'username' | 'hostname', Map<unknown, LeakRow[]>>> = {};

  add(domain: string, stream: Stream, row: LeakRow | RawRow, time: number): void {
    const streams = this.ofDomain(domain);
    this.#domains.set(domain.toLowerCase(), streams);
    addToStreams(streams, stream, row, time);
    this.#lookups = {};
  }

  /** Rows with a known `log_id` join that infection. */
  addInfection(domain: string, rows: StealerRow[], details: InfectionDetails): void {
    const [first] = rows;
    if (!first) return;
    const known = this.infections.get(first.log_id);
    const time = timeOf(first.log_date);
    for (const row of rows) {
      this.add(domain, 'stealer', row, time);
      known?.rows.push(row);
    }
    if (known) known.unlisted.push(...details.unlisted);
    else this.infections.set(first.log_id, { ...details, rows: [...rows] });
  }

  remove(row: object): boolean {
    const streams = [...this.#domains.values()].find(({ all }) => all.remove(row));
    if (!streams) return false;
    if (!streams.stealer.remove(row)) streams.combolist.remove(row);
    const infection = 'log_id' in row && this.infections.get(Number(row.log_id));
    if (infection) infection.rows = infection.rows.filter((other) => other !== row);
    this.#lookups = {};
    return true;
  }

  ofDomain(domain: string): LeakStreams<LeakRow | RawRow> {
    return this.#domains.get(domain.toLowerCase()) ?? emptyStreams();
  }

  /** An exact, case-sensitive match. */
  matching(field: 'username' | 'hostname', value: string): LeakStreams<LeakRow> {
    this.#lookups[field] ??= this.#groupBy(field);
    const streams = emptyStreams<LeakRow>();
    for (const row of this.#lookups[field].get(value) ?? []) {
      addToStreams(streams, row.data_type, row, timeOf(row.log_date));
    }
    return streams;
  }

  #groupBy(field: 'username' | 'hostname'): Map<unknown, LeakRow[]> {
    const groups = new Map<unknown, LeakRow[]>();
    for (const { all } of this.#domains.values()) {
      for (const row of all.list().slice().reverse()) {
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
