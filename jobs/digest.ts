import { SECOND } from '../src/base/time.ts';
import { type Job, unlessFailing } from './job.ts';

/** Not a cron pattern: a scheduler drops the run that it missed while down, and SQLite does not. */
export const digest: Job = {
  name: 'digest',
  tickMs: 30 * SECOND,
  run: async (monitor) => ({ digests: unlessFailing(monitor, await monitor.queueDueDigests()) }),
};
