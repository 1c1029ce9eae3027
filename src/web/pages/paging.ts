import type { ListQuery } from './list-query.ts';

// A page starts at a cursor, `before`, so that triage shifts no row off it. A cursor leads only forward, so a query also
// carries the page's number, and in `trail` the cursors of the pages before it.

export const PAGE_SIZE = 25;
/** It keeps an address short. Further back than this, the way back is to the first page. */
const LONGEST_TRAIL = 20;

export function firstPage({ before, page, trail, ...query }: ListQuery): ListQuery {
  return query;
}

export function pageNumber({ before, page }: ListQuery): number {
  return before === undefined ? 1 : Math.max(2, Number(/^\d{1,9}$/.exec(page ?? '')?.[0] ?? 2));
}

export function nextPage(query: ListQuery, next: string): ListQuery {
  return pageAt(query, pageNumber(query) + 1, [...cursorsOf(query), next]);
}

export function previousPage(query: ListQuery): ListQuery {
  return pageAt(query, pageNumber(query) - 1, cursorsOf(query).slice(0, -1));
}

function cursorsOf({ before, trail }: ListQuery): string[] {
  return before === undefined ? [] : [...(trail?.split('.') ?? []), before];
}

function pageAt(query: ListQuery, page: number, cursors: string[]): ListQuery {
  const before = cursors.at(-1);
  const trail = cursors.slice(-1 - LONGEST_TRAIL, -1).join('.') || undefined;
  return before === undefined ? firstPage(query) : { ...query, before, page: `${page}`, trail };
}
