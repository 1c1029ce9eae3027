export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|\[?::1\]?)$/i.test(hostname);
}

export type PlainHttp = 'on loopback' | 'anywhere';

/** Why `text` is no usable URL for HTTP requests. The answer never quotes it. */
export function webUrlMistake(text: string, plainHttp: PlainHttp, loginAdvice = ''): string | null {
  const url = /^https?:\/\/\S+$/i.test(text) ? URL.parse(text) : null;
  const schemes = plainHttp === 'anywhere' ? 'https:// or http://' : 'https://';
  if (!url) return `must be a URL that starts with ${schemes}, with no spaces`;
  if (url.username || url.password) return `must not hold a user name or password${loginAdvice}`;
  const isExposed = url.protocol === 'http:' && plainHttp !== 'anywhere' && !isLoopback(url.hostname);
  return isExposed
    ? 'must use https: plain http would expose a secret, and is allowed only on loopback'
    : null;
}

const ENCODING_HINT =
  'percent-encode the user name and password (@ is %40, # is %23, / is %2F, ? is %3F, % is %25)';

/** Why `text` is no usable `scheme://user:password@host:port` URL. The answer never quotes it. */
export function connectionUrlMistake(text: string, protocols: string[]): string | null {
  const protocol = protocols.find((candidate) => text.toLowerCase().startsWith(`${candidate}//`));
  if (!protocol) return `must start with ${protocols.map((candidate) => `${candidate}//`).join(' or ')}`;

  // Parsers end the credentials at the first / ? or #, and would take part of a password for the host.
  const credentials = text.slice(protocol.length + 2, Math.max(text.lastIndexOf('@'), 0));
  if (/[/?#\\\s]/.test(credentials) || !isDecodable(credentials)) return `is ambiguous: ${ENCODING_HINT}`;

  return URL.parse(text)?.hostname
    ? null
    : `is not a valid URL: check the host and port, and ${ENCODING_HINT}`;
}

function isDecodable(text: string): boolean {
  try {
    decodeURIComponent(text);
    return true;
  } catch {
    return false;
  }
}
