import { unescape as percentDecode } from 'node:querystring';

export type WebProtocol = 'http:' | 'https:';

/** The first that is not blank counts. These are curl's, and HTTP_PROXY, which curl does not read. */
export const PROXY_VARIABLES: Record<WebProtocol, string[]> = {
  'http:': ['http_proxy', 'HTTP_PROXY', 'all_proxy', 'ALL_PROXY'],
  'https:': ['https_proxy', 'HTTPS_PROXY', 'HTTP_PROXY', 'all_proxy', 'ALL_PROXY'],
};

/** A SOCKS proxy is always left to resolve the name, so its three spellings are one. */
const SCHEMES = new Map(
  Object.entries({ http: 'http', https: 'https', socks: 'socks5', socks5: 'socks5', socks5h: 'socks5' }),
);
const PORT_WITHOUT_SCHEME = 1080;

export interface ProxyServer {
  /** The scheme, host and port alone. */
  url: URL;
  login: { username: string; password: string } | null;
}

export type ProxySetting = { variable: string } & ({ server: ProxyServer } | { mistake: string });

/** What the environment says of the proxy for one kind of URL. A mistake never quotes the value. */
export function proxySetting(env: NodeJS.ProcessEnv, protocol: WebProtocol): ProxySetting | null {
  const variable = PROXY_VARIABLES[protocol].find((name) => env[name]?.trim());
  if (!variable) return null;

  // Split by hand, at the last @: a URL parser would take part of a password with a # or / for the host.
  const [, written, login, address = ''] =
    /^(?:(\w+):\/\/)?(?:(.*)@)?(.*)$/s.exec(env[variable]?.trim() ?? '') ?? [];
  const scheme = SCHEMES.get(written?.toLowerCase() ?? 'http');
  if (!scheme)
    return { variable, mistake: 'must start with http://, https:// or socks5://, or with the host' };
  const [, host, port = written ? '' : PORT_WITHOUT_SCHEME] =
    /^([^\s:/[\]"']+|\[[\da-f:.]+\])(?::(\d+))?(?:\/.*)?$/i.exec(address) ?? [];
  const url = host && URL.parse(`${scheme}://${host}:${port}`);
  if (!url) return { variable, mistake: 'must name a host and port, as in http://proxy.example.com:3128' };

  const [username = '', ...password] = login?.split(':').map((part) => percentDecode(part)) ?? [];
  return { variable, server: { url, login: login ? { username, password: password.join(':') } : null } };
}

/** The settings that are in use, each variable once. */
export function proxySettings(env: NodeJS.ProcessEnv): ProxySetting[] {
  const [secure, plain] = [proxySetting(env, 'https:'), proxySetting(env, 'http:')];
  return [secure, plain?.variable === secure?.variable ? null : plain].filter((setting) => setting !== null);
}

/** The login as the Basic scheme sends it. */
export function encodedLogin({ login }: ProxyServer): string | null {
  return login && Buffer.from(`${login.username}:${login.password}`).toString('base64');
}
