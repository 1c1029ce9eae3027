import type { Config } from '../config/config.ts';
import type { WebServer } from '../web/server.ts';
import { CommandFailure } from './errors.ts';
import type { App } from './wiring.ts';

const CAUSES: Record<string, string> = {
  EADDRINUSE: 'another program is using that port',
  EACCES: 'this user may not open that port',
  EADDRNOTAVAIL: 'this machine has no such address',
};

/** Loads the web layer, which a worker without `http` never pays for, and starts it. */
export async function listen(
  { context, monitor }: App,
  http: NonNullable<Config['http']>,
): Promise<WebServer> {
  const { startWebServer } = await import('../web/server.ts');
  try {
    return await startWebServer(context, monitor, http);
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error && 'code' in error)) throw error;
    const cause = CAUSES[String(error.code)] ?? error.message;
    throw new CommandFailure(`Cannot listen on ${http.host}:${http.port}: ${cause}. Change http.listen.`);
  }
}
