import type { PostRow } from '../data/rows.ts';
import type { Listing } from '../data/sorted-rows.ts';
import { stablePage } from '../paging.ts';
import { type Body, readLimit, readPaging, readPeriod } from '../parameters.ts';
import type { Quirks } from '../quirks.ts';
import { invalid } from '../refusal.ts';
import { showPost } from '../shapes.ts';
import { needsEnterprise, type Operation, tally, type Vendor } from './operation.ts';

const PAGE_SIZE = 100;

const FACETS = [
  { parameter: 'category', taxonomy: 'categories', field: 'category', most: 2 },
  { parameter: 'industry', taxonomy: 'industries', field: 'victim_industry', most: 2 },
  { parameter: 'network', taxonomy: 'networks', field: 'network', most: Infinity },
] as const;

function filterByFacets(all: Listing<PostRow>, body: Body): Listing<PostRow> {
  return FACETS.reduce((listing, { parameter, field, most }) => {
    const values = [body[parameter] ?? []].flat();
    if (!values.every((value) => typeof value === 'string')) {
      throw invalid(`${parameter} must be a string or array of strings.`, 400);
    }
    if (values.length > most) throw invalid(`${parameter} accepts at most ${most} values.`, 400);
    return values.length === 0 ? listing : listing.where((post) => values.includes(post[field] ?? ''));
  }, all);
}

/** Every word must occur in the row's `texts`. The first of them is the one that can match exactly. */
function search<Row>(
  listing: Listing<Row>,
  body: Body,
  quirks: Quirks,
  texts: (row: Row) => (string | null)[],
) {
  if (body.search === undefined) return listing;
  const phrase = typeof body.search === 'string' ? body.search.trim().toLowerCase() : '';
  if (phrase.length < 4) throw invalid('Search must be at least 4 characters long.', 400);
  if (quirks.emptySearches) return listing.where(() => false);
  const words = phrase.split(/\s+/);

  if (quirks.exactMatchSearch && words.length === 1) {
    const exact = listing.where((row) => texts(row)[0]?.toLowerCase() === phrase);
    if (exact.length > 0) return exact;
  }
  return listing.where((row) => {
    const text = texts(row).join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

function posts(body: Body, { store, quirks }: Vendor) {
  const paging = readPaging(body, PAGE_SIZE, PAGE_SIZE);
  const filtered = filterByFacets(store.posts.list(readPeriod(body)), body);
  const found = search(filtered, body, quirks, (post) => [post.victim_domain, post.title, post.description]);
  return { mode: 'posts', results: stablePage(found, paging, quirks).map((post) => showPost(post, quirks)) };
}

function news(body: Body, { store, quirks }: Vendor) {
  const paging = readPaging(body, PAGE_SIZE, PAGE_SIZE);
  const articles = store.news.list(readPeriod(body));
  const found = search(articles, body, quirks, (row) => [row.title, row.summary, row.ai_summary]);
  return { mode: 'public_news', results: stablePage(found, paging, quirks) };
}

function taxonomy(body: Body, { store }: Vendor) {
  const facet = FACETS.find((candidate) => candidate.taxonomy === body.taxonomy);
  if (!facet) throw invalid("Invalid taxonomy. Use 'categories', 'industries', or 'networks'.");
  const limit = readLimit(body, PAGE_SIZE, PAGE_SIZE);
  const inPeriod = store.posts.list(readPeriod(body)).slice();
  const counts = tally(inPeriod.map((post) => post[facet.field])).slice(0, limit);
  return {
    mode: 'taxonomy',
    taxonomy: facet.taxonomy,
    results: counts.map(([value, cnt]) => ({ value, cnt })),
  };
}

export const threatFeed: Operation = {
  queryType: 'threat_feeds',
  billing: { quotas: ['feed'], counter: 'remaining_threat_feed_calls', outOfQuota: 'either' },
  outsidePlan: (account) =>
    account.feedAddOn
      ? undefined
      : (needsEnterprise(account) ?? 'Threat Feed add-on is required to use this API.'),
  answer(body, vendor) {
    if (body.taxonomy !== undefined) return { body: { success: true, ...taxonomy(body, vendor) } };
    const mode = body.mode === 'public_news' ? news : posts;
    return { body: { success: true, ...mode(body, vendor) } };
  },
};
