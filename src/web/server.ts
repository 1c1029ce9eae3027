import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { MINUTE, SECOND } from '../base/time.ts';
import { createWebApp } from './app.ts';
import { createMemory } from './memory.ts';
import type { Site } from './site.ts';

const REQUEST_PATIENCE = 15 * SECOND;
/** Longer than proxies keep an idle connection, or one would send a request just as we close it, and answer 502. */
const KEEP_ALIVE = 2 * MINUTE;

export interface WebServer {
  url: string;
  /** Answers new requests from this site. It resolves once those under way are done with the one before. */
  serve(site: Site): Promise<void>;
  close(): Promise<void>;
}

/** Rejects with the system's error when it cannot listen. */
export async function startWebServer(
  site: Site,
  { host, port }: { host: string; port: number },
): Promise<WebServer> {
  const memory = createMemory(site.context.clock);
  const closing = new AbortController();
  const underWay = new Set<Promise<void>>();

  function listenerFor({ context, ...rest }: Site) {
    // A request outlives the worker that a reload stops.
    const app = createWebApp({ ...rest, context: { ...context, signal: closing.signal } }, memory);
    // The rest of the process keeps the standard Request and Response.
    return getRequestListener(app.fetch, { overrideGlobalObjects: false });
  }

  let listener = listenerFor(site);
  const server = createServer(
    {
      requestTimeout: REQUEST_PATIENCE,
      connectionsCheckingInterval: REQUEST_PATIENCE,
      keepAliveTimeout: KEEP_ALIVE,
    },
    (request, response) => {
      const answer = listener(request, response).finally(() => underWay.delete(answer));
      underWay.add(answer);
    },
  );
  await once(server.listen(port, host), 'listening');
  server.on('error', (error) => site.context.log.error({ error: error.message }, 'The listener failed'));
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async serve(next) {
      listener = listenerFor(next);
      await Promise.allSettled(underWay);
    },
    async close() {
      closing.abort();
      // A browser holds spare connections open, which would keep the process alive.
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
