import { getHostname } from 'tldts';
import { isWithin } from '../account.ts';
import type { Period } from '../parameters.ts';
import type { LeakRow, RawRow, Stream } from './rows.ts';
import { type Listing, SortedRows } from './sorted-rows.ts';

export type ListedRow = LeakRow | RawRow;

/** What the vendor knows of a row, and never sends. */
export interface Filing {
  stream: Stream;
  datedAt: number;
  /** A combolist row has none, and goes by its date. */
  indexedAt: number;
  /** When it was put in, whatever its other dates say. */
  addedAt: number;
  /** A customer's row is held for its site, and a staff row for its address. */
  owner: 'staff' | 'customer';
}

/** Which of a domain's rows to list, and in what order. */
export interface Selection {
  type: Stream | 'all';
  order: 'datedAt' | 'indexedAt';
  /** Staff rows, wherever they were captured, or only at other companies' sites. */
  staff: 'all' | 'elsewhere' | 'none';
  /** Whether staff with an address at a subdomain count. */
  subdomainMail: boolean;
  /** Also list anyone's login at this host or below it. */
  site?: string;
}

interface View {
  sorted: SortedRows<ListedRow>;
  /** Judged at the next read, since a caller may still edit the row that it has just added. */
  waiting: ListedRow[];
}

function isAtSite(row: ListedRow, site: string): boolean {
  return row.data_type !== 'raw' && isWithin(getHostname(row.url ?? '') ?? '', site);
}

/** One registrable domain's rows. Each selection is sorted on first use and then kept up to date. */
export class DomainLeaks {
  readonly name: string;
  readonly filings = new Map<ListedRow, Filing>();
  readonly #views = new Map<string, View>();

  constructor(name: string) {
    this.name = name;
  }

  add(row: ListedRow, filing: Filing): void {
    this.filings.set(row, filing);
    for (const { waiting } of this.#views.values()) waiting.push(row);
  }

  remove(rows: ListedRow[]): void {
    for (const row of rows) this.filings.delete(row);
    const gone = new Set(rows);
    for (const { sorted } of this.#views.values()) sorted.removeAll(gone);
  }

  list(selection: Selection, period?: Period): Listing<ListedRow> {
    const key = JSON.stringify(selection);
    const view = this.#views.get(key) ?? {
      sorted: new SortedRows(),
      waiting: [...this.filings.keys()],
    };
    this.#views.set(key, view);
    for (const row of view.waiting.splice(0)) {
      const filing = this.filings.get(row);
      if (filing && this.selects(selection, row)) view.sorted.add(row, filing[selection.order]);
    }
    return view.sorted.list(period);
  }

  selects({ type, staff, subdomainMail, site }: Selection, row: ListedRow): boolean {
    const filing = this.filings.get(row);
    if (!filing || (type !== 'all' && type !== filing.stream)) return false;
    const isStaff =
      filing.owner === 'staff' &&
      (staff === 'all' || (staff === 'elsewhere' && !isAtSite(row, this.name))) &&
      (subdomainMail || row.data_type === 'raw' || !row.username.toLowerCase().endsWith(`.${this.name}`));
    return isStaff || (site !== undefined && isAtSite(row, site));
  }
}
