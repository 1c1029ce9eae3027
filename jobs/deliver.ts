import { SECOND } from '../src/base/time.ts';
import type { Job } from './job.ts';

/** A run that a slow channel keeps busy is overtaken by the next, which serves the other channels. */
export const deliver: Job = { name: 'deliver', tickMs: SECOND, run: (monitor) => monitor.deliverDue() };
