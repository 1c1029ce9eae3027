import { EnvHttpProxyAgent, fetch, type RequestInit, type Response } from 'undici';

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

export interface Http {
  /** Follows no redirect, since the request holds a secret. Callers bring their own timeout. */
  fetch: Fetch;
  close(): Promise<void>;
}

/** The one way out for HTTP, so that the proxy variables hold for the vendor and every channel alike. */
export function createHttp(env: NodeJS.ProcessEnv): Http {
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? '',
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? '',
    noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
  });
  return {
    fetch: (url, init) => fetch(url, { ...init, dispatcher, redirect: 'manual' }),
    close: () => dispatcher.destroy(),
  };
}
