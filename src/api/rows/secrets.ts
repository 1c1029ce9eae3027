import type { PasswordForm } from '../../core/finding.ts';
import { type Fields, fullText, text } from './fields.ts';

// A shorter password is part of too many innocent values, so only a value that equals it counts.
const SHORTEST_SOUGHT = 4;
const ADDRESS_WITH_TAIL = /^([^\s:@]+@[^\s:|;@]+\.[^\s:|;@.]+)\s?[:|;].*/s;

/** The password and the hash that a row arrived with. */
export function secretsOf(raw: Fields): string[] {
  const password = fullText(raw.password);
  const hash = fullText(raw.hashed_password);
  const secrets = password === undefined ? [] : [password];
  if (hash !== undefined) secrets.push(hash);
  return secrets;
}

export function passwordForm(raw: Fields): PasswordForm {
  if (fullText(raw.password) !== undefined) return 'plaintext';
  return fullText(raw.hashed_password) === undefined ? 'none' : 'hashed';
}

function repeats(value: string, secret: string): boolean {
  return secret.length < SHORTEST_SOUGHT ? value === secret : value.includes(secret);
}

/** A value that repeats a secret is withheld whole: a gap in familiar text would spell out what is missing. */
export function textWithout(secrets: string[], value: unknown): string | undefined {
  const whole = fullText(value);
  return whole === undefined || secrets.some((secret) => repeats(whole, secret)) ? undefined : text(whole);
}

/**
 * A username, less the tail of an `address:password` line that was split badly. It is identity, so it
 * goes by form alone, and is the same whether or not the password came too.
 */
export function accountName(value: unknown): string | undefined {
  const name = text(value);
  return name !== undefined && /[:|;]/.test(name) ? name.replace(ADDRESS_WITH_TAIL, '$1') : name;
}
