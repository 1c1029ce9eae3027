import type { Context } from '../src/app/context.ts';
import type { Monitor } from '../src/app/monitor.ts';
import { accounts } from './accounts.ts';
import { deliver } from './deliver.ts';
import { digest } from './digest.ts';
import type { Job } from './job.ts';
import { jobNameOf, poll } from './poll.ts';
import { prune } from './prune.ts';

export function jobsOf({ settings }: Context): Job[] {
  return [...settings.keys.map(poll), deliver, accounts, digest, prune];
}

/** The names of the jobs that have work now, which should not wait for a tick. It never throws. */
export async function dueJobs(context: Context, monitor: Monitor): Promise<string[]> {
  const names = (await monitor.isDeliveryDue()) ? [deliver.name] : [];
  for (const { key, next } of await monitor.nextPolls())
    if (next) names.push(next === true ? poll(key).name : jobNameOf(context, next));
  return names;
}
