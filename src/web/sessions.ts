import { randomBytes } from 'node:crypto';
import { type Clock, HOUR } from '../core/time.ts';

export const SESSION_LIFE = 12 * HOUR;
const MOST_SESSIONS = 1000;

/** In memory, so that signing out really ends one, and the restart for a new token ends them all. */
export function createSessions(clock: Clock) {
  const expiries = new Map<string, number>();
  return {
    start(): string {
      const [oldest] = expiries.keys();
      if (oldest && expiries.size >= MOST_SESSIONS) expiries.delete(oldest);
      const id = randomBytes(32).toString('base64url');
      expiries.set(id, clock.now() + SESSION_LIFE);
      return id;
    },
    isLive: (id = ''): boolean => (expiries.get(id) ?? 0) > clock.now(),
    end: (id = ''): void => void expiries.delete(id),
  };
}
