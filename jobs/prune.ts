import { MINUTE } from '../src/base/time.ts';
import type { Job } from './job.ts';

export const prune: Job = { name: 'prune', tickMs: 5 * MINUTE, run: (monitor) => monitor.prune() };
