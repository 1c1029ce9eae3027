import type { ServerResponse } from 'node:http';
import { listen } from '../server.ts';
import { entra } from './entra.ts';
import { type OktaApp, okta } from './okta.ts';
import type { DirectoryReply, DirectoryRequest, DirectoryUser, Tenant } from './tenant.ts';

type NewUser = Pick<DirectoryUser, 'login'> & Partial<DirectoryUser>;

export interface DirectoryOptions {
  type: 'entra' | 'okta';
  users?: NewUser[];
  now?: () => number;
  /** How long a `throttle` fault asks the caller to wait. */
  throttleSeconds?: number;
  /** For Okta, beside its API token. */
  app?: OktaApp;
}

/** Only with `lost-reply` is the request carried out. */
export type DirectoryFault = 'throttle' | 'server-error' | 'stall' | 'reset' | 'lost-reply' | DirectoryReply;
type Listener = (request: DirectoryRequest) => DirectoryFault | undefined;

/** A stand-in for Entra ID or Okta on loopback, with its sign-in service. Every permission is granted at first. */
export async function startDirectory({
  type,
  users = [],
  now = Date.now,
  throttleSeconds = 2,
  app,
}: DirectoryOptions) {
  const product = type === 'entra' ? entra : okta(app);
  const tenant: Tenant = {
    url: '',
    now,
    users: [],
    granted: new Set(product.permissions),
    tokens: new Map(),
    reportCalls: [],
    changes: [],
  };
  const requests: DirectoryRequest[] = [];
  const listeners = new Set<Listener>();

  const server = await listen(0, ({ method = 'GET', url = '', headers }, body, response) => {
    const [path = '', ...search] = url.split('?');
    const request = { method, path, query: new URLSearchParams(search.join('?')), headers, body };
    requests.push(request);
    const fault = [...listeners].map((listener) => listener(request)).find(Boolean);
    if (fault === 'lost-reply') product.serve(tenant, request);
    if (fault === 'lost-reply' || fault === 'reset') response.socket?.resetAndDestroy();
    else if (fault === 'throttle') send(response, product.throttled(now(), throttleSeconds));
    else if (fault === 'server-error') send(response, { status: 503 });
    else if (fault !== 'stall') send(response, fault ?? product.serve(tenant, request));
  });
  tenant.url = server.url;

  /** Its fields may be changed at any time. */
  function addUser(given: NewUser): DirectoryUser {
    const user: DirectoryUser = {
      id: product.idOf(tenant.users.length + 1),
      aliases: [],
      enabled: true,
      admin: false,
      mfa: true,
      guest: false,
      samName: null,
      signIn: 'own',
      createdAt: Date.parse('2015-01-01'),
      passwordChangedAt: null,
      sessionsEndedAt: null,
      hasRememberedDevices: true,
      mustChangePassword: false,
      ...given,
    };
    tenant.users.push(user);
    return user;
  }
  users.forEach(addUser);

  return {
    ...tenant,
    close: server.close,
    /** An organisation's `directory`, for a config. */
    settings: product.settings(server.url),
    requests,
    addUser,
    expireTokens(): void {
      for (const token of tenant.tokens.values()) token.expiresAt = 0;
    },
    /** Every listener runs before a request is served, and the first fault wins. Returns how to stop listening. */
    onRequest(listener: Listener): () => void {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

function send(response: ServerResponse, { status, body, headers }: DirectoryReply): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}
