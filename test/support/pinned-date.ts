import { onTestFinished } from 'vitest';
import { VIRTUAL_START } from './virtual-clock.ts';

const realNow = Date.now;
let offset = 0;

/**
 * Makes `Date.now` run on from `start` until the test ends, and answers `start`. Commands and workers use that clock,
 * so without this their tests would meet midnight, the hour of a digest or the end of a month now and then.
 */
export function pinDate(start = VIRTUAL_START): number {
  offset = start - realNow();
  Date.now = () => realNow() + offset;
  onTestFinished(() => {
    offset = 0;
    Date.now = realNow;
  });
  return start;
}

/** Arguments for `node` that give another process the date of this one. */
export function sameDateArgs(): string[] {
  const script = `const { now } = Date; Date.now = () => now() + ${offset};`;
  return [`--import=data:text/javascript,${encodeURIComponent(script)}`];
}
