export type Redact = (text: string) => string;

// Shorter values would blank out ordinary words, and guard nothing.
const SHORTEST_SECRET = 4;

/** Hides each secret as typed, as a URL spells it and as JSON does. */
export function createRedactor(secrets: string[]): Redact {
  const spellings = secrets
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)]);
  const longestFirst = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((hidden, secret) => hidden.replaceAll(secret, '[secret]'), text);
}
