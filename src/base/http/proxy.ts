import { BlockList, isIP } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { asciiHost, isWithin } from '../text/hosts.ts';

export type WebProtocol = 'http:' | 'https:';

/** The first that is not blank counts. These are curl's, and HTTP_PROXY, which curl does not read. */
export const PROXY_VARIABLES: Record<WebProtocol, string[]> = {
  'http:': ['http_proxy', 'HTTP_PROXY', 'all_proxy', 'ALL_PROXY'],
  'https:': ['https_proxy', 'HTTPS_PROXY', 'HTTP_PROXY', 'all_proxy', 'ALL_PROXY'],
};
export const NO_PROXY_VARIABLES = ['no_proxy', 'NO_PROXY'];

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

type Matcher = (host: string, port: number) => boolean;

/** Which URLs are reached without the proxy. Names are compared as written, and never resolved. */
export function noProxyList(env: NodeJS.ProcessEnv): (url: URL) => boolean {
  const list = NO_PROXY_VARIABLES.map((name) => env[name]?.trim()).find(Boolean) ?? '';
  if (list === '*') return () => true;
  const matchers = list
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(entryMatcher);
  return ({ hostname, port, protocol }) => {
    const host = hostname.replace(/^\[|[\].]$/g, '');
    return matchers.some((matches) => matches(host, Number(port) || (protocol === 'https:' ? 443 : 80)));
  };
}

function entryMatcher(entry: string): Matcher {
  // A bare IPv6 address has colons of its own, so it takes a port only within brackets.
  const [, hosts = entry, onlyPort] = /^([^:]+|\[.+\]):(\d+)$/.exec(entry) ?? [];
  const [ip = '', bits] = hosts.replace(/[[\]]/g, '').split('/');
  const matches = isIP(ip) ? rangeMatcher(ip, bits) : nameMatcher(hosts);
  return (host, port) => (!onlyPort || Number(onlyPort) === port) && matches(host);
}

function rangeMatcher(ip: string, written: string | undefined): (host: string) => boolean {
  const version = isIP(ip);
  const [family, most] = version === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const bits = written ? Number(written) : most;
  const range = new BlockList();
  if (/^\d*$/.test(written ?? '') && bits <= most) range.addSubnet(ip, bits, family);
  return (host) => isIP(host) === version && range.check(host, family);
}

function nameMatcher(written: string): (host: string) => boolean {
  const name = asciiHost(written.replace(/^\*?\./, ''));
  return (host) => !isIP(host) && isWithin(host, name);
}
