import { SECOND } from '../src/base/time.ts';
import { type Job, JobFailure, unlessFailing } from './job.ts';

/** A run that a slow channel keeps busy is overtaken by the next, which serves the other channels. */
export const deliver: Job = {
  name: 'deliver',
  tickMs: SECOND,
  async run(monitor) {
    const attempts = unlessFailing(monitor, await monitor.deliverDue());
    const delivered = attempts.filter(({ outcome }) => outcome.result === 'delivered').length;
    for (const { channel, outcome } of attempts) {
      if (outcome.result !== 'delivered')
        throw new JobFailure(
          `${delivered} delivered, but the channel ${channel} did not take one`,
          outcome.reason,
        );
    }
    return { delivered };
  },
};
