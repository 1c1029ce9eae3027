import { z } from 'zod';
import { isLoopback } from '../core/connection-url.ts';

type PlainHttp = 'on loopback' | 'anywhere';

export function channelUrl(plainHttp: PlainHttp = 'on loopback') {
  return z
    .string()
    .trim()
    .superRefine((text, context) => {
      const mistake = urlMistake(text, plainHttp);
      if (mistake) context.addIssue(mistake);
    });
}

function urlMistake(text: string, plainHttp: PlainHttp): string | null {
  const url = URL.parse(text);
  if (!url || !/^https?:\/\/\S+$/i.test(text))
    return 'must be a URL that starts with https://, with no spaces';
  if (url.username || url.password) {
    return 'must not hold a user name or password (a webhook takes an authorization header under headers)';
  }
  const isExposed = url.protocol === 'http:' && plainHttp !== 'anywhere' && !isLoopback(url.hostname);
  return isExposed ? 'must use https: plain http is allowed only on loopback' : null;
}

/** The URL, and those parts of it that a server's error page might repeat on their own. */
export function urlSecrets(text: string): string[] {
  const { href, pathname, search, searchParams } = new URL(text);
  const parts = [pathname + search, pathname, ...pathname.split('/'), ...searchParams.values()];
  return [text, href, ...parts.filter(looksLikeToken)];
}

// Hiding `services` or `findings` would blank ordinary words out of the logs.
function looksLikeToken(part: string): boolean {
  return part.length >= 16 || (part.length >= 8 && /[^a-z/]/.test(part));
}
