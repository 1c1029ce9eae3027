import { happenedWithin, MINUTE, SECOND } from '../../base/time.ts';

// A click is answered within seconds, however long a directory takes.

const PATIENCE = 4 * SECOND;
/** Longer than any wait for a directory, and short enough that its answer is still current. */
const KEPT_FOR = 2 * MINUTE;

/** A page that is still being made for a session. */
export interface Awaited<Page> {
  path: string;
  at: number;
  page: Promise<Page>;
}

/** Nothing if the work is not done in time. It goes on all the same. */
export function inTime<Value>(work: Promise<Value>): Promise<Value | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, PATIENCE, undefined);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Nothing if the page is not ready. The next request for it waits for the same work, and does not begin it again. */
export async function pageInTime<Page>(
  session: { awaited?: Awaited<Page> },
  path: string,
  now: number,
  make: () => Promise<Page>,
): Promise<Page | undefined> {
  const last = session.awaited;
  const isSame = last?.path === path && happenedWithin(last.at, KEPT_FOR, now);
  const awaited = isSame ? last : { path, at: now, page: make() };
  session.awaited = undefined;
  const page = await inTime(awaited.page);
  if (page === undefined) session.awaited = awaited;
  return page;
}
