import type { IncomingHttpHeaders } from 'node:http';

// What every stand-in holds, whatever their product calls it.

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
  /** Its name in Active Directory, by default the login's first part. In Entra ID it marks a synced user. */
  samName: string | null;
  /** Who checks its password, if the directory does not. Entra ID knows only `federated`, and Okta both. */
  signIn: 'own' | 'federated' | 'delegated';
  createdAt: number;
  passwordChangedAt: number | null;
  /** Whether an admin made that change. Google only. */
  wasResetByAdmin: boolean;
  /** Active Directory only. */
  neverExpires: boolean;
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
  /** How long a `throttle` fault asks the caller to wait, where the product says that. */
  throttleSeconds: number;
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

/** Only with `lost-reply` is the request carried out. */
export type DirectoryFault = 'throttle' | 'server-error' | 'stall' | 'reset' | 'lost-reply' | DirectoryReply;

export interface Product {
  /** All that leakbell can use. */
  permissions: string[];
  idOf(serial: number): string;
  /** The `directory` of a config that signs in here. */
  settings(url: string): Record<string, string>;
  /** On loopback. It asks `faultFor` before it serves each request. */
  listen(
    tenant: Tenant,
    faultFor: (request: DirectoryRequest) => DirectoryFault | undefined,
  ): Promise<{ url: string; close(): Promise<void> }>;
}

export function sameName(one: string | null | undefined, other: string): boolean {
  return one?.toLowerCase() === other.toLowerCase();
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
