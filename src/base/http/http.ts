import type { Duplex } from 'node:stream';
import {
  Agent,
  buildConnector,
  type Dispatcher,
  fetch,
  Pool,
  ProxyAgent,
  type RequestInit,
  type Response,
} from 'undici';
import { againAfterIdleClose } from './idle-connection.ts';
import { ForwardingRefused } from './network-failure.ts';
import { encodedLogin, noProxyList, type ProxyServer, proxySetting, type WebProtocol } from './proxy.ts';

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

export interface Http {
  /**
   * Follows no redirect, since the request holds a secret. Callers bring their own timeout. Only a GET is sent
   * again when its connection was closed as idle.
   */
  fetch: Fetch;
  /** The same way out, for a library that opens a WebSocket. */
  dispatcher: Pick<Dispatcher, 'dispatch'>;
  close(): Promise<void>;
}

interface Route {
  dispatcher: Dispatcher;
  /** The proxy reads the request and answers it, where a tunnel would only carry it. */
  isForwarded?: boolean;
}

/** The one way out for HTTP, so that the proxy variables hold for the vendor and every channel alike. */
export function createHttp(env: NodeJS.ProcessEnv): Http {
  const direct: Route = { dispatcher: new Agent() };
  // Set up on first use, so that a command that sends nothing does not depend on the proxy variables.
  const routes = new Map<WebProtocol, Route>();
  const isExempt = noProxyList(env);
  const upgraded = new Set<Duplex>();

  function routeOf(url: URL): Route {
    if (isExempt(url)) return direct;
    const protocol = url.protocol === 'http:' ? 'http:' : 'https:';
    const route = routes.get(protocol) ?? proxyRoute(env, protocol) ?? direct;
    routes.set(protocol, route);
    return route;
  }

  return {
    async fetch(address, init) {
      const url = new URL(address);
      const { dispatcher, isForwarded } = routeOf(url);
      const send = () => fetch(url, { ...init, dispatcher, redirect: 'manual' });
      const response = await ((init?.method ?? 'GET') === 'GET' ? againAfterIdleClose(send) : send());
      if (!isForwarded || !mayBeProxyRefusal(response)) return response;
      await response.body?.cancel();
      throw new ForwardingRefused();
    },
    dispatcher: {
      dispatch(request, handler) {
        const { dispatcher } = routeOf(new URL(String(request.origin)));
        return dispatcher.compose(keepingUpgraded(upgraded)).dispatch(request, handler);
      },
    },
    async close() {
      for (const socket of upgraded) socket.destroy();
      await Promise.all([direct, ...routes.values()].map(({ dispatcher }) => dispatcher.destroy()));
    },
  };
}

/** An agent forgets a socket that has become a WebSocket, and one whose peer has gone silent would keep the process alive. */
function keepingUpgraded(sockets: Set<Duplex>): Dispatcher.DispatcherComposeInterceptor {
  return (dispatch) => (request, handler) => {
    const onUpgrade = handler.onRequestUpgrade?.bind(handler);
    handler.onRequestUpgrade = (controller, status, headers, socket) => {
      sockets.add(socket.once('close', () => sockets.delete(socket)));
      onUpgrade?.(controller, status, headers, socket);
    };
    return dispatch(request, handler);
  };
}

function proxyRoute(env: NodeJS.ProcessEnv, protocol: WebProtocol): Route | null {
  const setting = proxySetting(env, protocol);
  if (!setting) return null;
  if ('mistake' in setting) throw new Error(`${setting.variable} ${setting.mistake}`);
  const { server } = setting;
  const uri = server.url.href;
  if (server.url.protocol === 'socks5:') return { dispatcher: new ProxyAgent({ uri, ...server.login }) };
  if (protocol === 'https:') return { dispatcher: new ProxyAgent({ uri, token: basicToken(server) }) };
  return { dispatcher: forwardingAgent(server), isForwarded: true };
}

/** Plain http is not tunnelled, since most proxies allow CONNECT to port 443 alone. */
function forwardingAgent(server: ProxyServer): Dispatcher {
  const connect = buildConnector({});
  return new ProxyAgent({
    // undici forwards only to an http:// proxy. The pool has the real scheme, so an https:// one works too.
    uri: `http://${server.url.host}`,
    token: basicToken(server),
    proxyTunnel: false,
    factory: () =>
      new Pool(server.url.origin, {
        // The name to verify is the proxy's, and not the one in the request's Host header.
        connect: (options, done) => connect({ ...options, servername: undefined }, done),
      }),
  });
}

function basicToken(server: ProxyServer): string | undefined {
  return server.login ? `Basic ${encodedLogin(server)}` : undefined;
}

/** Nothing marks a 403 as the proxy's own, but proxies do not answer in JSON. In doubt, a message is not parked. */
function mayBeProxyRefusal({ status, headers }: Response): boolean {
  return status === 403 && !/json/i.test(headers.get('content-type') ?? '');
}
