import { z } from 'zod';
import { asciiHost, isWithin, registrableDomain } from '../../base/text/hosts.ts';
import { inert } from '../../base/text/inert-text.ts';
import { listSome } from '../../base/text/wording.ts';
import type { Client } from '../../vendor/client/client.ts';
import type { Page } from '../../vendor/client/page.ts';
import {
  MAX_FEED_PAGE,
  MAX_INFECTION_IDS,
  MAX_LEAK_PAGE,
  PARAMETERS,
} from '../../vendor/client/parameters.ts';
import { UsageError } from '../errors.ts';
import { everyPage } from './every-page.ts';
import { checked, type Flags, wholeNumber } from './flags.ts';
import { add, MAX_CALLS, onePage } from './read.ts';
import { type Report, report } from './report.ts';
import * as views from './views.ts';

/** Checked under a name of their own, so that a message does not blame a flag that was not typed. */
const WORDS = z.object({ query: PARAMETERS.posts.shape.search });

type Method<Parameters, Row> = (client: Client) => (parameters: NoInfer<Parameters>) => Promise<Page<Row>>;

export function paged<Parameters extends { limit?: number; page?: number }, Row>(
  schema: z.ZodType<Parameters>,
  method: Method<Parameters, Row>,
  view: views.View<Row>,
  largestPage: number | undefined,
  { all, ...given }: Record<string, unknown>,
): Report {
  // A page costs one credit whatever its size.
  const asked = checked(schema, all && largestPage ? { limit: largestPage, ...given } : given);
  const ask = (client: Client, page: number, limit?: number) =>
    method(client)({ ...asked, page, ...(limit && { limit }) });
  const more = `add --all, or --page ${(asked.page ?? 1) + 1}`;
  // With no page size to go by, any page may be a full one.
  const limit = largestPage ? asked.limit : 1;
  return report(all ? everyPage(ask, asked) : onePage(ask, { page: asked.page, limit, more }), view);
}

/**
 * For an operation that takes no subdomain: asks about the registrable domain, and keeps the rows whose
 * address is under the domain that was typed.
 */
export function pagedByDomain<Parameters extends { limit?: number; page?: number }, Row>(
  schema: z.ZodType<Parameters>,
  method: Method<Parameters, Row>,
  view: views.View<Row>,
  addressOf: (row: Row) => string,
  { domain, ...flags }: { domain: string } & Record<string, unknown>,
): Report {
  const query = registrableDomain(domain);
  if (query === domain) return paged(schema, method, view, MAX_LEAK_PAGE, { ...flags, query });

  const isWanted = (row: Row) => isWithin(asciiHost(addressOf(row).split('@').at(-1) ?? ''), domain);
  const narrowed: Method<Parameters, Row> = (client) => async (parameters) => {
    const page = await method(client)(parameters);
    return { ...page, rows: page.rows.filter(isWanted) };
  };
  const run = paged(schema, narrowed, view, MAX_LEAK_PAGE, { ...flags, query });
  return (client, output) => {
    output.io.stderr.write(
      `The vendor takes no subdomain: reading ${query}, for addresses under ${domain}.\n`,
    );
    return run(client, output);
  };
}

/** The feed is three operations in one, chosen by flag. */
export function feed(words: string[], { news, ...flags }: Flags): Report {
  if (words.length > 0 && flags.search !== undefined) {
    throw new UsageError(
      `Give the words after --search in quotes: "${inert(words.join(' '), 40)}" is left over.`,
    );
  }
  if (words.length > 0 && flags.taxonomy !== undefined) throw new UsageError('--taxonomy takes no words.');
  const given =
    words.length > 0 ? { ...flags, search: checked(WORDS, { query: words.join(' ') }).query } : flags;
  if (flags.taxonomy !== undefined) {
    const asked = checked(PARAMETERS.taxonomy, news ? { ...given, news } : given);
    const hints = { limit: asked.limit, more: asked.limit ? 'raise --limit' : '' };
    return report(
      onePage((client) => client.taxonomy(asked), hints),
      views.taxonomyView,
    );
  }
  return news
    ? paged(PARAMETERS.news, (client) => client.news, views.newsView, MAX_FEED_PAGE, given)
    : paged(PARAMETERS.posts, (client) => client.posts, views.postView, MAX_FEED_PAGE, given);
}

export function infections(typed: string[]): Report {
  const ids = [...new Set(typed.flatMap((text) => text.match(/[^\s,]+/g) ?? '').map(wholeNumber))];
  const most = MAX_CALLS * MAX_INFECTION_IDS;
  if (ids.length > most) throw new UsageError(`Give at most ${most} ids.`);
  const batches = Array.from({ length: Math.ceil(ids.length / MAX_INFECTION_IDS) }, (_, at) =>
    checked(PARAMETERS.infections, { ids: ids.slice(at * MAX_INFECTION_IDS, (at + 1) * MAX_INFECTION_IDS) }),
  );
  return report(async ({ client, results, progress }) => {
    for (const [at, batch] of batches.entries()) {
      const page = await client.infections(batch);
      add(results, page, page.rows);
      if (batches.length > 1) progress(`Batch ${at + 1} of ${batches.length}`);
    }
    const missing = ids.filter((id) => !results.rows.some((row) => row.logId === id));
    if (missing.length > 0) results.notes.push(`No record of ${listSome(missing.map(String), 20)}.`);
  }, views.infectionView);
}
