import { Hono, type Context as Request } from 'hono';
import type { Memory } from '../memory.ts';
import { draftOf, formOf } from '../pages/form.ts';
import { baseOf, type Site } from '../site.ts';
import { renderPage } from '../views/layout.ts';
import { signInView } from '../views/sign-in.ts';
import type { Sessions, SignedIn } from './sessions.ts';
import { type SignInEnding, singleSignOnRoutes } from './single-sign-on.ts';
import { createTokenCheck } from './tokens.ts';

/** Sign-in leads on to these and nowhere else, so a link cannot make it an open redirect. */
const DESTINATION =
  /^\/((cases|findings|reports?)(\/[\w-]{1,20}){0,2}|accounts(\/(?!(\.|%2e){1,2}(\?|$))[\w.~!*'()%@+-]{1,1000})?)(\?[!-~]{0,2000})?$/;

export const destination = (path = '') => (DESTINATION.test(path) ? path : '/');

/** Sign-in and sign-out. Whatever is routed after these has a user. */
export function signInRoutes(site: Site, memory: Memory, sessions: Sessions): Hono<SignedIn> {
  const base = baseOf(site);
  const checkToken = createTokenCheck(site, memory.attempts);
  const ways = { token: site.users.some(({ token }) => token) || !site.oidc, provider: site.oidc !== null };
  const form = (next?: string, error?: string) =>
    renderPage({ base }, signInView(ways, destination(next), error));
  const ending: SignInEnding = {
    admit(c, user, next) {
      sessions.start(c, user);
      site.context.log.info({ user: user.name }, 'Signed in');
      return c.redirect(base + destination(next), 303);
    },
    refuse: (c, next, reason, status) => c.html(form(next, reason), status),
  };

  /** A form that is sent after its session ended is not carried out. What was typed is shown again after sign-in. */
  async function pageWanted(c: Request): Promise<string> {
    const { searchParams } = new URL(c.req.url);
    const draft = c.req.method === 'POST' && draftOf(await formOf(c.req));
    if (draft && (draft.note || draft.owner || draft.selected.length > 0 || draft.accounts))
      searchParams.set('draft', memory.drafts.add(draft));
    return searchParams.size > 0 ? `${c.req.path}?${searchParams}` : c.req.path;
  }

  return new Hono<SignedIn>()
    .route('/', site.oidc ? singleSignOnRoutes(site, site.oidc, ending) : new Hono())

    .post('/sign-in', async (c) => {
      const { token = '', next } = Object.fromEntries(await formOf(c.req));
      const checked = checkToken(c, token, 'sign-in');
      if ('role' in checked) return ending.admit(c, checked, next);
      return c.html(form(next, checked.reason), checked.status, checked.headers);
    })

    .post('/sign-out', (c) => {
      sessions.end(c);
      return c.redirect(`${base}/`, 303);
    })

    .use(async (c, next) => {
      const signedIn = sessions.of(c);
      const asked = c.req.path === '/' ? c.req.query('next') : undefined;
      if (signedIn && destination(asked) !== '/') return c.redirect(base + asked, 303);
      if (signedIn) {
        c.set('user', signedIn.user);
        c.set('session', signedIn.session);
        return next();
      }
      if (c.req.path === '/') return c.html(form(asked));
      const wanted = destination(await pageWanted(c));
      return c.redirect(wanted === '/' ? `${base}/` : `${base}/?next=${encodeURIComponent(wanted)}`, 303);
    });
}
