import { hash } from 'node:crypto';
import { getConnInfo } from '@hono/node-server/conninfo';
import type { Context as Request } from 'hono';
import { count } from '../../base/text/wording.ts';
import { type Clock, isNear, MINUTE, SECOND } from '../../base/time.ts';
import type { User } from '../../targets/actor.ts';
import type { Site } from '../site.ts';

const WINDOW = MINUTE;
const MOST_FROM_ONE_IP = 10;
/** Stops guessing from many IP addresses, and bounds the memory used. */
const MOST_IN_ALL = 100;

const MOST_REMEMBERED = 1000;

/** Wrong tokens in the last minute, and the clients that have sent a right one. */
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
      const limiting = own.at(-MOST_FROM_ONE_IP) ?? failures.at(-MOST_IN_ALL);
      return limiting ? limiting.at + WINDOW - now : 0;
    },
  };
}

interface TokenRefusal {
  status: 401 | 429;
  reason: string;
  headers: Record<string, string>;
}

// Tokens are looked up by digest, so the time that it takes tells nothing of any of them.
const digest = (token: string) => hash('sha256', token.trim());

/** It has no await between the limit and the count, so parallel tries cannot slip through. */
export function createTokenCheck(
  { users, context: { log } }: Site,
  attempts: ReturnType<typeof createAttempts>,
) {
  const holders = new Map(users.flatMap((user) => (user.token ? [[digest(user.token), user] as const] : [])));

  return (c: Request, token: string, use: 'sign-in' | 'api'): User | TokenRefusal => {
    const ip = getConnInfo(c).remote.address ?? '';
    const user = holders.get(digest(token));
    const client = `${ip} ${digest(token)}`;
    // An API client whose token has been accepted is not rate-limited. Otherwise anybody behind its proxy could lock it out.
    if (user && use === 'api' && attempts.wasAccepted(client)) return user;

    const wait = Math.ceil(attempts.waitMs(ip) / SECOND);
    if (wait > 0) {
      const reason = `Too many wrong tokens. Try again in ${count(wait, 'second')}.`;
      return { status: 429, reason, headers: { 'Retry-After': `${wait}` } };
    }
    if (!user) {
      attempts.fail(ip);
      log.warn({ address: ip, use }, 'A sign-in failed');
      return { status: 401, reason: 'That is not the token.', headers: {} };
    }
    attempts.accept(client);
    return user;
  };
}
