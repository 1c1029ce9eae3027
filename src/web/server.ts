import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { SECOND } from '../core/time.ts';
import type { Context } from '../monitor/context.ts';
import type { Monitor } from '../monitor/monitor.ts';
import { createWebApp, type Site } from './app.ts';

const REQUEST_PATIENCE = 15 * SECOND;

export interface WebServer {
  url: string;
  close(): Promise<void>;
}

/** Rejects with the system's error when it cannot listen. */
export async function startWebServer(
  context: Context,
  monitor: Monitor,
  { host, port, ...site }: Site & { host: string; port: number },
): Promise<WebServer> {
  const app = createWebApp(context, monitor, site);
  const server = createServer(
    { requestTimeout: REQUEST_PATIENCE, connectionsCheckingInterval: REQUEST_PATIENCE },
    // The rest of the process keeps the standard Request and Response.
    getRequestListener(app.fetch, { overrideGlobalObjects: false }),
  );
  await once(server.listen(port, host), 'listening');
  server.on('error', (error) => context.log.error({ error: error.message }, 'The listener failed'));
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      // A browser holds spare connections open, which would keep the process alive.
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
