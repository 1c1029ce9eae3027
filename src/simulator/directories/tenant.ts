import type { IncomingHttpHeaders } from 'node:http';
import { HOUR } from '../../base/time.ts';

// What both stand-ins hold, whatever their product calls it.

export const TOKEN_LIFE = HOUR;

export interface DirectoryUser {
  id: string;
  login: string;
  /** Okta has only the first, as the user's `email`. */
  aliases: string[];
  enabled: boolean;
  admin: boolean;
  mfa: boolean;
  /** Entra ID only. */
  guest: boolean;
  /** Its name in Active Directory, if it is synced from there. Entra ID only. */
  samName: string | null;
  /** Who checks its password, if the directory does not. Entra ID knows only `federated`, and Okta both. */
  signIn: 'own' | 'federated' | 'delegated';
  createdAt: number;
  passwordChangedAt: number | null;
  sessionsEndedAt: number | null;
  /** Whether a device may skip MFA. Okta only. */
  hasRememberedDevices: boolean;
  mustChangePassword: boolean;
}

export interface Change {
  action: 'revoke-sessions' | 'require-reset';
  login: string;
  at: number;
}

export interface Tenant {
  url: string;
  now(): number;
  users: DirectoryUser[];
  /** The permissions or scopes that an admin has granted. */
  granted: Set<string>;
  /** Each access token, with what it was issued for. */
  tokens: Map<string, { permissions: string[]; expiresAt: number }>;
  /** When each request to a report with a limit of its own was served. */
  reportCalls: number[];
  /** Every call that took effect. */
  changes: Change[];
}

export interface DirectoryRequest {
  method: string;
  /** As it was sent, and so still encoded. */
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface DirectoryReply {
  status: number;
  body?: unknown;
  headers?: Record<string, string>;
}

export interface Product {
  /** All that leakbell can use. */
  permissions: string[];
  idOf(serial: number): string;
  /** The `directory` of a config that signs in here. */
  settings(url: string): Record<string, string>;
  serve(tenant: Tenant, request: DirectoryRequest): DirectoryReply;
  throttled(now: number, seconds: number): DirectoryReply;
}

export function sameName(one: string | null | undefined, other: string): boolean {
  return one?.toLowerCase() === other.toLowerCase();
}

/** Undefined for a token that is unknown, or has expired. */
export function permissionsOf({ tokens, now }: Tenant, { headers }: DirectoryRequest): string[] | undefined {
  const token = tokens.get(headers.authorization?.replace(/^Bearer /, '') ?? '');
  return token && now() < token.expiresAt ? token.permissions : undefined;
}

export function carryOut({ changes, now }: Tenant, user: DirectoryUser, action: Change['action']): void {
  if (action === 'revoke-sessions') user.sessionsEndedAt = now();
  else user.mustChangePassword = true;
  changes.push({ action, login: user.login, at: now() });
}

/**
 * The users that meet any of a filter's terms, which are joined by `or`. Null if it holds anything else.
 * @param terms each a pattern whose one group is a quoted value, with the test for that value
 */
export function filtered(
  users: DirectoryUser[],
  filter: string,
  terms: [RegExp, (user: DirectoryUser, quoted: string) => boolean][],
): DirectoryUser[] | null {
  const tests: ((user: DirectoryUser) => boolean)[] = [];
  for (let rest = ` or ${filter}`; rest !== ''; ) {
    const [read] = terms.flatMap(([pattern, test]) => {
      const [whole, quoted = ''] = new RegExp(`^ or ${pattern.source}`).exec(rest) ?? [];
      return whole ? { length: whole.length, test: (user: DirectoryUser) => test(user, quoted) } : [];
    });
    if (!read) return null;
    tests.push(read.test);
    rest = rest.slice(read.length);
  }
  return users.filter((user) => tests.some((test) => test(user)));
}
