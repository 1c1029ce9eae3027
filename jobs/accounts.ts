import { SECOND } from '../src/base/time.ts';
import type { Job } from './job.ts';

/** A run lasts up to a minute while lookups are due, so the tick is the only pause in a long backlog. */
export const accounts: Job = {
  name: 'accounts',
  tickMs: 5 * SECOND,
  run: (monitor) => monitor.checkAccounts(),
};
