export const VIRTUAL_START = Date.parse('2027-01-05T09:00:00Z');

/** Time that passes only when somebody sleeps or advances it. It suits one task at a time. */
export function createVirtualClock(start = VIRTUAL_START) {
  let time = start;
  return {
    now: () => time,
    async sleep(ms: number, signal?: AbortSignal) {
      signal?.throwIfAborted();
      time += Math.ceil(ms);
    },
    advance(ms: number) {
      time += ms;
    },
  };
}
