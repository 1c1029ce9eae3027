export type Redact = (text: string) => string;

export const HIDDEN = '[secret]';

// Shorter values would blank out ordinary words, and guard nothing.
const SHORTEST_SECRET = 4;

/** Hides each secret as typed, and as a URL, a form and JSON spell it. */
export function createRedactor(secrets: string[]): Redact {
  const spellings = secrets
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [
      secret,
      encodeURIComponent(secret),
      new URLSearchParams({ '': secret }).toString().slice(1),
      JSON.stringify(secret).slice(1, -1),
    ]);
  const longestFirst = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((hidden, secret) => hidden.replaceAll(secret, HIDDEN), text);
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
