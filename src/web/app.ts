import { Hono, type MiddlewareHandler, type Context as Request } from 'hono';
import { csrf } from 'hono/csrf';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import { API_ROOT, apiRoutes } from './api/routes.ts';
import { openSessions } from './auth/sessions.ts';
import { signInRoutes } from './auth/sign-in.ts';
import { reportFailure } from './failures.ts';
import { healthRoutes } from './health-routes.ts';
import { hookRoutes } from './hook-routes.ts';
import type { Memory } from './memory.ts';
import { pageRoutes } from './pages/routes.ts';
import { baseOf, type Site } from './site.ts';
import { STYLE_HASHES } from './views/layout.ts';

export function createWebApp(site: Site, memory: Memory): Hono {
  const { context, publicUrl, users } = site;
  const base = baseOf(site);
  const sessions = openSessions(site, memory);
  const app = new Hono({ getPath: ({ url }) => routedPath(new URL(url).pathname, base) });

  app.use(
    secureHeaders({
      contentSecurityPolicy: {
        defaultSrc: ["'none'"],
        styleSrc: STYLE_HASHES,
        imgSrc: ['data:'],
        baseUri: ["'self'"],
        formAction: ["'self'"],
        frameAncestors: ["'none'"],
      },
      // Under no-referrer a browser posts "Origin: null", which the CSRF check would refuse on plain http.
      referrerPolicy: 'same-origin',
      // It would bind the whole host and its subdomains, so it is for the proxy to send.
      strictTransportSecurity: false,
      xFrameOptions: 'DENY',
    }),
    (c, next) => {
      c.header('Cache-Control', 'no-store');
      return next();
    },
  );
  app.route('/', healthRoutes(site, memory));
  app.route('/', hookRoutes(site));

  if (users.length > 0) {
    const origins = (c: Request) => [c.req.url, publicUrl].flatMap((url) => (url ? new URL(url).origin : []));
    app.route(API_ROOT, apiRoutes(site, memory));
    app.use(csrf({ origin: (origin, c) => origins(c).includes(origin) }), forgetPagesOnChange);
    app.route('/', signInRoutes(site, memory, sessions));
    app.route('/', pageRoutes(site, memory));
  }

  app.onError((error, c) => {
    if (error instanceof HTTPException) return error.getResponse();
    const { reason, status } = reportFailure(context, error);
    return c.text(`${reason}\n`, status);
  });
  return app;
}

/** Despite `no-store`, Back would show a page from before a change, or from before signing out. */
const forgetPagesOnChange: MiddlewareHandler = async (c, next) => {
  await next();
  if (c.req.method === 'POST' && c.res.status === 303) c.header('Clear-Site-Data', '"cache"');
};

/** A proxy may pass on the path of `publicUrl`, or strip it. A slash at the end makes no difference. */
function routedPath(path: string, base: string): string {
  const own = `${path}/`.startsWith(`${base}/`) ? path.slice(base.length) : path;
  return own.replace(/\/$/, '') || '/';
}
