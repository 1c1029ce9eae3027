import type { Client } from '../api/client.ts';
import type { Operation } from '../api/gate.ts';
import type { Page } from '../api/page.ts';
import type { WatchedDomain } from '../core/domain.ts';
import type { Kind, Sighting } from '../core/finding.ts';

export interface PageQuery {
  /** The domain to ask about; absent when one read covers them all. */
  domain?: string;
  limit: number;
  page: number;
}

export interface Watch {
  /** The domains that the rows may be about, by name. */
  domains: ReadonlyMap<string, WatchedDomain>;
  hasSeen(id: string): boolean;
}

export type SourceSighting = Sighting & {
  /** An identity to mark as seen along with this one, so that it never becomes a finding. */
  forestalls?: string;
};

export interface SourcePage extends Omit<Page<unknown>, 'rows'> {
  sightings: SourceSighting[];
  /** The date of the last row, for a source that is read back to a point in time. */
  reachesBackTo: number | null;
}

export interface Source {
  kind: Kind;
  operation: Operation;
  /**
   * - `domain`: one stream for each domain, which can be probed.
   * - `organisation`: one list for all domains, always read whole.
   * - `feed`: one list for all the vendor's customers, read back to the previous scan.
   */
  reach: 'domain' | 'organisation' | 'feed';
  everyMs: number;
  onByDefault: boolean;
  maxPageSize: number;
  read(client: Client, query: PageQuery, watch: Watch): Promise<SourcePage>;
}

interface Definition<Row> extends Omit<Source, 'read'> {
  fetch(client: Client, query: PageQuery): Promise<Page<Row>>;
  /** The watched domains that a row may be about. By default, every one in the watch. */
  domainsOf?(row: Row, watch: Watch): WatchedDomain[];
  /** Null when the row is not about `domain`. */
  toSighting(row: Row, domain: WatchedDomain, watch: Watch): SourceSighting | null;
  dateOf?(row: Row): number | null;
}

/** A source is a question and a mapping; this hides its row type from the monitor. */
export function defineSource<Row>({
  fetch,
  domainsOf,
  toSighting,
  dateOf,
  ...traits
}: Definition<Row>): Source {
  return {
    ...traits,
    async read(client, query, watch) {
      const { rows, ...page } = await fetch(client, query);
      const watched = [...watch.domains.values()];
      const sightings: SourceSighting[] = [];
      for (const row of rows) {
        for (const domain of domainsOf?.(row, watch) ?? watched) {
          const sighting = toSighting(row, domain, watch);
          if (sighting) sightings.push(sighting);
        }
      }
      const last = rows.at(-1);
      return { ...page, sightings, reachesBackTo: last && dateOf ? dateOf(last) : null };
    },
  };
}
