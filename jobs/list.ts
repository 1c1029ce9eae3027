import { accounts } from './accounts.ts';
import { deliver } from './deliver.ts';
import { digest } from './digest.ts';
import type { Job } from './job.ts';
import { poll } from './poll.ts';
import { prune } from './prune.ts';

export const JOBS: Job[] = [poll, deliver, accounts, digest, prune];
