import type { Simulator } from '../../src/simulator/simulator.ts';

const BY_ID = '/get_leaks_by_id.php';
const UPKEEP = ['baseline-start', 'baseline', 'baseline-end', 'full-read'];

interface Request {
  path: string;
  credits: number;
}

export interface Entry extends Request {
  /** The source and work that the monitor reported, or `chore` and nothing. */
  source: string;
  work: string;
  requests: number;
}

/**
 * Says what each of the daily credits was spent on. The vendor tells what a request cost, and the
 * monitor's report that follows it tells what it was for.
 */
export function openLedger(vendor: Simulator) {
  const entries = new Map<string, Entry>();
  let unreported: Request[] = [];
  let spent = vendor.stats.spent.daily;

  function priceLatest(): void {
    const latest = unreported.at(-1);
    if (latest) latest.credits += vendor.stats.spent.daily - spent;
    spent = vendor.stats.spent.daily;
  }

  function book({ path, credits }: Request, source = 'chore', work = ''): void {
    const key = `${source} ${work} ${path}`;
    const entry = entries.get(key) ?? { source, work, path, requests: 0, credits: 0 };
    entries.set(key, entry);
    entry.requests += 1;
    entry.credits += credits;
  }

  vendor.onRequest(({ path }): undefined => {
    priceLatest();
    unreported.push({ path, credits: 0 });
  });

  return {
    /** A report is for the latest request to a list, and for any enrichment. Other requests were chores. */
    report(source: string, work?: string): void {
      priceLatest();
      const own = unreported.findLast(({ path }) => path !== BY_ID);
      for (const request of unreported) {
        if (request === own || request.path === BY_ID) book(request, source, work);
        else book(request);
      }
      unreported = [];
    },

    entries: () => [...entries].sort(([a], [b]) => a.localeCompare(b, 'en')).map(([, entry]) => entry),
  };
}

/** What went on finding, reading and enriching infections, false alarms included. */
export function infectionCredits(entries: Entry[]): number {
  return entries
    .filter(({ source, work, path }) => (source === 'stealer' || path === BY_ID) && !UPKEEP.includes(work))
    .reduce((sum, { credits }) => sum + credits, 0);
}
