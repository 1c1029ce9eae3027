import { Hono, type Context as Request } from 'hono';
import { deleteCookie, setCookie } from 'hono/cookie';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { z } from 'zod';
import { MINUTE } from '../../base/time.ts';
import type { SingleSignOn, User } from '../../targets/actor.ts';
import { baseOf, type Site } from '../site.ts';
import { userFor } from './bindings.ts';
import { createProvider, ProviderFailure } from './provider.ts';
import { cookieOptions } from './sessions.ts';

const FLOW_LIFE = 10 * MINUTE;
const CALLBACK = '/oidc/callback';

const savedFlow = z.object({ state: z.string(), nonce: z.string(), verifier: z.string(), next: z.string() });

// A sign-in under way is kept in a cookie, since a flood could push it out of memory. The state in its name gives each tab its own.
const cookieFor = (state = '') => `leakbell_flow_${state.replace(/[^\w-]/g, '').slice(0, 12)}`;

/** How a sign-in ends, whatever its method. `next` is the page that was asked for. */
export interface SignInEnding {
  admit(c: Request, user: User, next?: string): Response;
  refuse(
    c: Request,
    next: string | undefined,
    reason: string,
    status: ContentfulStatusCode,
  ): Response | Promise<Response>;
}

export function singleSignOnRoutes(site: Site, oidc: SingleSignOn, { admit, refuse }: SignInEnding): Hono {
  const provider = createProvider(oidc, site.fetch);
  const callbackOf = (c: Request) => new URL(baseOf(site) + CALLBACK, site.publicUrl ?? c.req.url);

  function fail(c: Request, next: string | undefined, reason: string, status: 400 | 403 | 502) {
    site.context.log.warn({ reason }, 'A single sign-on failed');
    return refuse(c, next, reason, status);
  }

  async function orFail(c: Request, next: string, step: () => Promise<Response>): Promise<Response> {
    try {
      return await step();
    } catch (error) {
      if (error instanceof ProviderFailure) return fail(c, next, error.message, 502);
      throw error;
    }
  }

  return new Hono()
    .get('/oidc/start', (c) => {
      const { next = '' } = c.req.query();
      return orFail(c, next, async () => {
        const { url, flow } = await provider.begin(callbackOf(c).href);
        const saved = new URLSearchParams({ ...flow, next }).toString();
        setCookie(c, cookieFor(flow.state), saved, cookieOptions(c, site, FLOW_LIFE));
        return c.redirect(url.href, 303);
      });
    })

    .get(CALLBACK, (c) => {
      const saved = deleteCookie(c, cookieFor(c.req.query('state')), cookieOptions(c, site, 0));
      const { data: flow } = savedFlow.safeParse(Object.fromEntries(new URLSearchParams(saved)));
      if (!flow)
        return fail(c, undefined, 'The sign-in took too long, or began in another browser. Try again.', 400);

      return orFail(c, flow.next, async () => {
        const identity = await provider.finish(new URL(new URL(c.req.url).search, callbackOf(c)), flow);
        const user = userFor(site, oidc, identity);
        return typeof user === 'string' ? fail(c, flow.next, user, 403) : admit(c, user, flow.next);
      });
    });
}
