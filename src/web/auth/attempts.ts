import { type Clock, isNear, MINUTE } from '../../base/time.ts';

const WINDOW = MINUTE;
const MOST_FROM_ONE_ADDRESS = 10;
/** Stops guessing from many IP addresses, and bounds the memory used. */
const MOST_IN_ALL = 100;

const MOST_REMEMBERED = 1000;

/** Wrong tokens in the last minute, and which tools have had a right one. */
export function createAttempts(clock: Clock) {
  let failures: { ip: string; at: number }[] = [];
  const accepted = new Set<string>();

  return {
    accept(client: string): void {
      if (accepted.size >= MOST_REMEMBERED) accepted.clear();
      accepted.add(client);
    },
    wasAccepted: (client: string): boolean => accepted.has(client),

    fail(ip: string): void {
      failures.push({ ip, at: clock.now() });
    },

    /** How long `ip` has to wait before its next try; 0 if it need not. */
    waitMs(ip: string): number {
      const now = clock.now();
      failures = failures.filter(({ at }) => isNear(at, WINDOW, now));
      const own = failures.filter((failure) => failure.ip === ip);
      const limiting = own.at(-MOST_FROM_ONE_ADDRESS) ?? failures.at(-MOST_IN_ALL);
      return limiting ? limiting.at + WINDOW - now : 0;
    },
  };
}
