import { entra } from './entra.ts';
import { google } from './google.ts';
import { type OktaApp, okta } from './okta.ts';
import type { DirectoryFault, DirectoryRequest, DirectoryUser, Product, Tenant } from './tenant.ts';

const PRODUCTS = {
  entra: async () => entra,
  okta: async (app) => okta(app),
  google: async () => google,
  'active-directory': async () => (await import('./active-directory.ts')).activeDirectory,
} satisfies Record<string, (app: OktaApp | undefined) => Promise<Product>>;

type NewUser = Pick<DirectoryUser, 'login'> & Partial<DirectoryUser>;

export interface DirectoryOptions {
  type: keyof typeof PRODUCTS;
  users?: NewUser[];
  now?: () => number;
  /** How long a `throttle` fault asks the caller to wait. */
  throttleSeconds?: number;
  /** For Okta, beside its API token. */
  app?: OktaApp;
}

type Listener = (request: DirectoryRequest) => DirectoryFault | undefined;

/** A stand-in for a directory on loopback, with its sign-in service. Every permission is granted at first. */
export async function startDirectory({
  type,
  users = [],
  now = Date.now,
  throttleSeconds = 2,
  app,
}: DirectoryOptions) {
  const product = await PRODUCTS[type](app);
  const tenant: Tenant = {
    url: '',
    now,
    throttleSeconds,
    users: [],
    granted: new Set(product.permissions),
    tokens: new Map(),
    reportCalls: [],
    changes: [],
  };
  const requests: DirectoryRequest[] = [];
  const listeners = new Set<Listener>();

  const server = await product.listen(tenant, (request) => {
    requests.push(request);
    return [...listeners].map((listener) => listener(request)).find(Boolean);
  });
  tenant.url = server.url;

  let serial = 0;

  /** Its fields may be changed at any time. */
  function addUser(given: NewUser): DirectoryUser {
    const user: DirectoryUser = {
      id: product.idOf(++serial),
      aliases: [],
      enabled: true,
      admin: false,
      mfa: true,
      guest: false,
      samName: null,
      signIn: 'own',
      createdAt: Date.parse('2015-01-01'),
      passwordChangedAt: null,
      wasResetByAdmin: false,
      neverExpires: false,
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
