import { BlockList, isIP } from 'node:net';
import { asciiHost, isWithin } from '../text/hosts.ts';

export const NO_PROXY_VARIABLES = ['no_proxy', 'NO_PROXY'];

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
