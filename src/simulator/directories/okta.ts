import { type KeyObject, verify } from 'node:crypto';
import type {
  ModelError,
  StandardRole,
  User,
  UserApiRevokeUserSessionsRequest,
  UserFactor,
} from '@okta/okta-sdk-nodejs';
import { SECOND } from '../../base/time.ts';
import { parseBody } from '../server.ts';
import { issueToken, overHttp, permissionsOf, TOKEN_LIFE } from './http.ts';
import type { DirectoryReply, DirectoryRequest, DirectoryUser, Product, Tenant } from './tenant.ts';
import { carryOut, filtered, sameName } from './tenant.ts';

const API_TOKEN = '00stand-in-token-of-the-directory';
const TOKEN_PATH = '/oauth2/v1/token';
const ASSERTION_TYPE = 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer';

const PROVIDERS = { own: 'OKTA', federated: 'FEDERATION', delegated: 'ACTIVE_DIRECTORY' } as const;

const unquoted = (text: string) => text.replace(/\\(.)/g, '$1');
const TERMS: Parameters<typeof filtered>[2] = [
  [/profile\.login eq "((?:[^"\\]|\\.)*)"/, ({ login }, text) => sameName(login, unquoted(text))],
  [
    /profile\.email eq "((?:[^"\\]|\\.)*)"/,
    (user, text) => sameName(userOf(user).profile.email, unquoted(text)),
  ],
];

/** A service application, which signs in with its key. */
export interface OktaApp {
  clientId: string;
  publicKey: KeyObject;
  /** Set it for an application with several keys, whose assertions must name theirs. */
  keyId?: string;
  requiresDpop?: boolean;
}

export function okta(app: OktaApp | undefined): Product {
  return {
    permissions: ['okta.users.read', 'okta.roles.read', 'okta.users.manage'],
    idOf: (serial) => `00u${String(serial).padStart(17, '0')}`,
    settings: (url) => ({ type: 'okta', url, token: API_TOKEN }),
    listen: overHttp(
      (tenant, request) =>
        request.method === 'POST' && request.path === TOKEN_PATH
          ? signIn(tenant, request, app)
          : serveUsers(tenant, request),
      throttled,
    ),
  };
}

function throttled({ now, throttleSeconds }: Tenant): DirectoryReply {
  const reset = String(Math.floor(now() / SECOND) + throttleSeconds);
  return {
    ...refusal(429, 'E0000047'),
    headers: { date: new Date(now()).toUTCString(), 'x-rate-limit-reset': reset },
  };
}

function refusal(status: number, errorCode: string): DirectoryReply {
  return {
    status,
    body: { errorCode, errorSummary: 'The request was not carried out.' } satisfies ModelError,
  };
}

function serveUsers(tenant: Tenant, request: DirectoryRequest): DirectoryReply {
  const { method, path, query, headers } = request;
  const scopes =
    headers.authorization === `SSWS ${API_TOKEN}` ? [...tenant.granted] : permissionsOf(tenant, request);
  if (!scopes) return refusal(401, 'E0000011');
  const given = (scope: string, reply: () => DirectoryReply) =>
    scopes.includes(scope) ? reply() : refusal(403, 'E0000006');
  if (method === 'GET' && path === '/api/v1/users')
    return given('okta.users.read', () => list(tenant, query));

  const [, name = '', rest] = /^\/api\/v1\/users\/([^/]+)(.*)$/.exec(path) ?? [];
  const user = named(tenant, decodeURIComponent(name));
  const onUser = (scope: string, reply: (found: DirectoryUser) => DirectoryReply) =>
    given(scope, () => (user ? reply(user) : refusal(404, 'E0000007')));
  // Only a super admin may manage an admin.
  const manage = (reply: (found: DirectoryUser) => DirectoryReply) =>
    onUser('okta.users.manage', (found) => (found.admin ? refusal(403, 'E0000006') : reply(found)));
  switch (`${method} ${rest}`) {
    case 'GET ':
      return onUser('okta.users.read', (found) => ({ status: 200, body: userOf(found) }));
    case 'GET /roles':
      return onUser('okta.roles.read', ({ admin }) => ({
        status: 200,
        body: (admin ? [{ type: 'SUPER_ADMIN', status: 'ACTIVE' }] : []) satisfies StandardRole[],
      }));
    case 'GET /factors':
      return onUser('okta.users.read', ({ mfa }) => ({
        status: 200,
        body: [
          { factorType: 'email', status: 'ACTIVE' },
          { factorType: 'push', status: mfa ? 'ACTIVE' : 'PENDING_ACTIVATION' },
        ] satisfies UserFactor[],
      }));
    case 'DELETE /sessions':
      return manage((found) => {
        const isAsked = (option: keyof UserApiRevokeUserSessionsRequest) => query.get(option) === 'true';
        // Without it the refresh tokens live on, so the sessions do not count as ended.
        if (isAsked('oauthTokens')) carryOut(tenant, found, 'revoke-sessions');
        // As on Classic Engine, where it is off by default.
        if (isAsked('forgetDevices')) found.hasRememberedDevices = false;
        return { status: 204 };
      });
    case 'POST /lifecycle/expire_password':
      return manage((found) => {
        carryOut(tenant, found, 'require-reset');
        return { status: 200, body: userOf(found) };
      });
    default:
      return refusal(405, 'E0000022');
  }
}

/** By id, login or unambiguous short name. `me` is the first user. */
function named({ users }: Tenant, name: string): DirectoryUser | undefined {
  if (name === 'me') return users[0];
  const short = users.filter(({ login }) => sameName(login.split('@')[0], name));
  return (
    users.find(({ id, login }) => id === name || sameName(login, name)) ??
    (short.length === 1 ? short[0] : undefined)
  );
}

function list({ users }: Tenant, query: URLSearchParams): DirectoryReply {
  const search = query.get('search');
  const found = search === null ? users : filtered(users, search, TERMS);
  if (!found) return refusal(400, 'E0000031');
  return { status: 200, body: found.slice(0, Number(query.get('limit') ?? 200)).map(userOf) };
}

function userOf(user: DirectoryUser) {
  const { id, login, aliases, enabled, mustChangePassword, passwordChangedAt } = user;
  return {
    id,
    status: enabled ? (mustChangePassword ? 'PASSWORD_EXPIRED' : 'ACTIVE') : 'DEPROVISIONED',
    created: new Date(user.createdAt),
    passwordChanged: passwordChangedAt === null ? null : new Date(passwordChangedAt),
    profile: { login, email: aliases[0] ?? login },
    credentials: { provider: { type: PROVIDERS[user.signIn] } },
  } satisfies User;
}

function signIn(tenant: Tenant, { body }: DirectoryRequest, app: OktaApp | undefined): DirectoryReply {
  const form = new URLSearchParams(body.toString());
  const refuse = (status: number, error: string) => ({
    status,
    body: { error, error_description: `Not accepted: ${body}` },
  });
  if (form.get('grant_type') !== 'client_credentials') return refuse(400, 'unsupported_grant_type');
  const assertion = form.get('client_assertion_type') === ASSERTION_TYPE && form.get('client_assertion');
  if (!app || !assertion || !isValid(tenant, app, assertion)) return refuse(401, 'invalid_client');
  if (app.requiresDpop) return refuse(400, 'invalid_dpop_proof');
  const scopes = form.get('scope')?.split(' ') ?? [];
  if (!scopes.every((scope) => tenant.granted.has(scope))) return refuse(400, 'consent_required');
  return issueToken(tenant, scopes);
}

/** It takes RS256 and ES256. */
function isValid({ url, now }: Tenant, { clientId, publicKey, keyId }: OktaApp, assertion: string): boolean {
  const [header = '', claims = '', signature = ''] = assertion.split('.');
  const { iss, sub, aud, exp } = parseBody(Buffer.from(claims, 'base64url')) ?? {};
  const life = Number(exp) * SECOND - now();
  return (
    (keyId === undefined || parseBody(Buffer.from(header, 'base64url'))?.kid === keyId) &&
    iss === clientId &&
    sub === clientId &&
    aud === `${url}${TOKEN_PATH}` &&
    life > 0 &&
    life <= TOKEN_LIFE &&
    verify(
      'sha256',
      Buffer.from(`${header}.${claims}`),
      { key: publicKey, dsaEncoding: 'ieee-p1363' },
      Buffer.from(signature, 'base64url'),
    )
  );
}
