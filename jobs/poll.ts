import type { Context } from '../src/app/context.ts';
import { groupBy } from '../src/base/group-by.ts';
import { isoOrNull, SECOND } from '../src/base/time.ts';
import type { ListKey } from '../src/polling/tracker/list.ts';
import { targetsOf, watchedLists } from '../src/polling/watched.ts';
import type { ApiKey } from '../src/vendor/context.ts';
import { FAILURE_REASONS } from '../src/vendor/failure.ts';
import { keyName } from '../src/vendor/keys.ts';
import { type Job, JobFailure, unlessFailing } from './job.ts';

// A key allows one request at a time, so whichever of these jobs runs, `nextStep` decides which is next.

/** Makes every request that is due with one key. On Redis the lists have their own jobs, so it mostly does background reading. */
export function poll(key: ApiKey): Job {
  return {
    name: key.owner ? `poll/${keyName(key)}` : 'poll',
    tickMs: SECOND,
    run: async (monitor) => ({ steps: unlessFailing(monitor, await monitor.pollDue(key)) }),
  };
}

/** A job for each source and domain, at its planned interval. */
export function listJobs(context: Context): Job[] {
  const byName = groupBy(watchedLists(context), (list) => jobNameOf(context, list));
  return [...byName].map(([name, lists]) => {
    const tickMs = Math.min(...lists.map(({ intervalMs }) => intervalMs));
    const keys = lists.map(({ source, target }) => ({ source, target }));
    return {
      name,
      tickMs,
      async run(monitor): ReturnType<Job['run']> {
        const { found, checkedAt, failure, shortOf } = unlessFailing(monitor, await monitor.pollLists(keys));
        if (found === 0 && failure?.cause === 'plan') return { skipped: FAILURE_REASONS.plan };
        const besides = found > 0 ? `${found} found, but ` : '';
        if (failure) throw new JobFailure(besides + FAILURE_REASONS[failure.cause], failure.message);
        if (shortOf) throw new JobFailure(`${besides}the ${shortOf} credits are down to the reserve`);
        return { found, checkedAt: isoOrNull(checkedAt) };
      },
    };
  });
}

/** As `stealer/example.com`, or `feed`. Private addresses go by their organisation's domain, so that none is named. */
export function jobNameOf({ settings }: Context, key: ListKey): string {
  const { domains, label } = targetsOf(settings, key);
  if (key.target.is === 'address' || (key.target.is === 'everything' && key.target.id))
    return `${key.source}/${[...domains.keys()][0]}`;
  return key.target.is === 'domain' || key.target.is === 'host' ? `${key.source}/${label}` : key.source;
}
