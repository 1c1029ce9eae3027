import { hash } from 'node:crypto';
import type { Context as Request } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { HOUR, SECOND } from '../../base/time.ts';
import type { User } from '../../targets/actor.ts';
import type { ExpiringStore } from '../expiring-store.ts';
import type { Outcome } from '../pages/outcome.ts';
import type { Awaited } from '../pages/patience.ts';
import { baseOf, type Site } from '../site.ts';
import type { View } from '../views/layout.ts';

export const SESSION_LIFE = 12 * HOUR;

/** Sessions are kept in memory, so that signing out really ends one. */
export interface Session {
  /** Changes when the user's token, email, subject or provider does. Their role and scope are read afresh each time. */
  userDigest: string;
  /** The outcome of the last form that was sent. */
  outcome?: Outcome;
  awaited?: Awaited<View>;
}

export interface SignedIn {
  Variables: { user: User; session: Session };
}

export type Sessions = ReturnType<typeof openSessions>;

/** Ends the sessions that this config no longer allows. */
export function openSessions(
  site: Site,
  { sessions, instance }: { sessions: ExpiringStore<Session>; instance: string },
) {
  const digestOf = ({ name, token, email, subject }: User) =>
    hash('sha256', JSON.stringify([name, token, email, subject, (email ?? subject) && site.oidc?.issuer]));
  const users = new Map(site.users.map((user) => [digestOf(user), user]));
  sessions.keepOnly(({ userDigest }) => users.has(userDigest));
  const name = `leakbell_session_${instance}`;

  return {
    start(c: Request, user: User): void {
      sessions.remove(getCookie(c, name));
      setCookie(c, name, sessions.add({ userDigest: digestOf(user) }), cookieOptions(c, site, SESSION_LIFE));
    },
    of(c: Request): SignedIn['Variables'] | undefined {
      const session = sessions.get(getCookie(c, name));
      const user = session && users.get(session.userDigest);
      return user && { user, session };
    },
    end: (c: Request): void => sessions.remove(deleteCookie(c, name, cookieOptions(c, site, 0))),
  };
}

export function cookieOptions(c: Request, site: Site, lifeMs: number) {
  return {
    path: baseOf(site) || '/',
    httpOnly: true,
    // Strict would withhold it when a link in an alert is followed.
    sameSite: 'Lax',
    // Behind a proxy the request is plain http; only the browser knows how it came.
    secure: (c.req.header('Origin') ?? site.publicUrl)?.startsWith('https:'),
    maxAge: lifeMs / SECOND,
  } as const;
}
