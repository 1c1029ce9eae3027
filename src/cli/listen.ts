import type { App } from '../app/wiring.ts';
import type { WebServer } from '../web/server.ts';
import type { Site } from '../web/site.ts';
import { CommandFailure } from './errors.ts';

const CAUSES: Record<string, string> = {
  EADDRINUSE: 'another program is using that port',
  EACCES: 'this user may not open that port',
  EADDRNOTAVAIL: 'this machine has no such address',
};

export function siteOf({ config: { http, users }, context, monitor, fetch, hooks }: App): Site {
  return {
    context,
    monitor,
    fetch,
    users,
    hooks,
    publicUrl: http?.publicUrl ?? null,
    oidc: http?.oidc ?? null,
  };
}

/** Loads the web layer, which a worker without `http` never pays for, and starts it. */
export async function listen(app: App): Promise<WebServer | null> {
  const { http, users } = app.config;
  if (!http) return null;
  const { startWebServer } = await import('../web/server.ts');
  try {
    const web = await startWebServer(siteOf(app), http);
    app.context.log.info({ url: web.url, pages: users.length > 0 }, 'Listening');
    return web;
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error && 'code' in error)) throw error;
    const cause = CAUSES[String(error.code)] ?? error.message;
    throw new CommandFailure(`Cannot listen on ${http.host}:${http.port}: ${cause}. Change http.listen.`);
  }
}
