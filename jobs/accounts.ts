import { SECOND } from '../src/base/time.ts';
import { type Job, unlessFailing } from './job.ts';

export const accounts: Job = {
  name: 'accounts',
  tickMs: 5 * SECOND,
  async run(monitor) {
    let tried = 0;
    // A round lasts a minute at most, and a long backlog should not wait for the next tick.
    for (;;) {
      const more = unlessFailing(monitor, await monitor.checkAccounts());
      if (more === 0) return { tried };
      tried += more;
    }
  },
};
