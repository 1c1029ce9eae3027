import { SECOND } from '../src/base/time.ts';
import type { Job } from './job.ts';

/**
 * One job for all streams. The account allows one request at a time, so their order has to be decided
 * in one place, and by the planned intervals, which a fixed timer for each stream could not follow.
 */
export const poll: Job = { name: 'poll', tickMs: SECOND, run: (monitor) => monitor.pollDue() };
