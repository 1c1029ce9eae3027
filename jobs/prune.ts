import { MINUTE } from '../src/base/time.ts';
import { type Job, unlessFailing } from './job.ts';

export const prune: Job = {
  name: 'prune',
  tickMs: 5 * MINUTE,
  run: async (monitor) => ({ removed: unlessFailing(monitor, await monitor.prune()) }),
};
