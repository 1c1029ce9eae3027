import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Received {
  method: string;
  /** With the query. */
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  /** The parsed body; undefined when it is not JSON. */
  json: ReturnType<typeof JSON.parse>;
  at: number;
  /** What it was answered with; null when the reply was `hang`, `reset` or `endless`. */
  status: number | null;
}

/** `hang` never answers, `reset` cuts the connection, and `endless` is a 500 whose body never ends. */
export type Reply =
  number | { status: number; headers?: Record<string, string>; body?: string } | 'hang' | 'reset' | 'endless';

/** A list that tests can wait on. */
export function createArrivals<Item>() {
  const items: Item[] = [];
  const events = new EventEmitter().setMaxListeners(0);
  return {
    items,
    add(item: Item) {
      items.push(item);
      events.emit('arrival');
    },
    /** The first item, past or future, that `predicate` accepts. It is called like a `find` callback. */
    async waitFor(
      predicate: (item: Item, index: number, all: Item[]) => unknown = () => true,
    ): Promise<Item> {
      for (let index = 0; ; index++) {
        while (index === items.length) await once(events, 'arrival');
        const item = items[index] as Item;
        if (predicate(item, index, items)) return item;
      }
    },
  };
}

export type Receiver = Awaited<ReturnType<typeof startReceiver>>;

/** A real HTTP server on loopback that stands in for Slack, Teams, PagerDuty or a webhook's receiver. */
export async function startReceiver({
  port = 0,
  tls,
}: {
  port?: number;
  tls?: { key: string; cert: string };
} = {}) {
  const arrivals = createArrivals<Received>();
  const queued: Reply[] = [];
  let standing: (request: Received) => Reply = () => 200;

  const server = tls ? createTlsServer(tls) : createServer();
  // After a test has kept this process busy, a timeout would close a connection just as it is used again.
  server.keepAliveTimeout = 0;
  server.on('request', async (incoming, response) => {
    // A sender that is killed halfway has sent nothing.
    const body = await text(incoming).catch(() => null);
    if (body === null) return;
    const { method = '', url: path = '', headers } = incoming;
    const request: Received = {
      method,
      path,
      headers,
      body,
      json: parse(body),
      at: Date.now(),
      status: null,
    };
    request.status = answer(response, queued.shift() ?? standing(request));
    arrivals.add(request);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const address = server.address() as AddressInfo;

  return {
    /** With no trailing slash. Every path is served. */
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${address.port}`,
    port: address.port,
    /** Every request, however it was answered. */
    requests: arrivals.items,
    accepted: () => arrivals.items.filter(({ status }) => status !== null && status < 300),
    waitFor: arrivals.waitFor,
    /** Answers the next requests, one reply each. */
    replyNext: (...replies: Reply[]) => void queued.push(...replies),
    /** Answers whenever nothing is queued. At first that is 200. */
    replyWith(reply: Reply | ((request: Received) => Reply)) {
      standing = typeof reply === 'function' ? reply : () => reply;
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

function answer(response: ServerResponse, reply: Reply): number | null {
  if (reply === 'reset') response.destroy();
  if (reply === 'endless') {
    const pour = () => response.write('x'.repeat(1 << 17));
    response.writeHead(500).on('drain', pour);
    pour();
  }
  if (typeof reply === 'string') return null;
  const {
    status,
    headers = {},
    body = status === 200 ? 'ok' : '',
  } = typeof reply === 'number' ? { status: reply } : reply;
  response.writeHead(status, headers).end(body);
  return status;
}

function parse(body: string) {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}
