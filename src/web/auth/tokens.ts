import { hash } from 'node:crypto';
import { getConnInfo } from '@hono/node-server/conninfo';
import type { Context as Request } from 'hono';
import { count } from '../../base/text/wording.ts';
import { SECOND } from '../../base/time.ts';
import type { User } from '../../targets/actor.ts';
import type { Memory } from '../memory.ts';
import type { Site } from '../site.ts';

export interface TokenRefusal {
  status: 401 | 429;
  reason: string;
  headers: Record<string, string>;
}

// Tokens are looked up by digest, so the time that it takes tells nothing of any of them.
const digest = (token: string) => hash('sha256', token.trim());

/** It has no await between the limit and the count, so parallel tries cannot slip through. */
export function createTokenCheck({ users, context: { log } }: Site, { attempts }: Memory) {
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
