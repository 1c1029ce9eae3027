import { generateKeyPairSync, type KeyObject, verify } from 'node:crypto';
import type { admin_directory_v1, admin_reports_v1 } from '@googleapis/admin';
import { DAY, isoOrNull, SECOND } from '../../base/time.ts';
import { parseBody } from '../server.ts';
import { issueToken, overHttp, permissionsOf, TOKEN_LIFE } from './http.ts';
import type { DirectoryReply, DirectoryRequest, DirectoryUser, Product, Tenant } from './tenant.ts';
import { carryOut, sameName } from './tenant.ts';

const SERVICE_ACCOUNT = 'leakbell@project.example';
const ADMIN = 'directory-reader@example.com';
const SCOPE_PREFIX = 'https://www.googleapis.com/auth/';
const [READ_USERS, READ_REPORTS] = ['admin.directory.user.readonly', 'admin.reports.audit.readonly'];
const [END_SESSIONS, CHANGE_USERS] = ['admin.directory.user.security', 'admin.directory.user'];
const RESET = { changePasswordAtNextLogin: true } satisfies admin_directory_v1.Schema$User;
const REPORTS_KEPT = 180 * DAY;

// Making one takes a while, so all stand-ins of a process share it.
let pair: { publicKey: KeyObject; privateKey: KeyObject } | undefined;
function keyPair() {
  pair ??= generateKeyPairSync('rsa', { modulusLength: 2048 });
  return pair;
}

export const google: Product = {
  permissions: [READ_USERS, READ_REPORTS, END_SESSIONS, CHANGE_USERS],
  idOf: (serial) => `1${String(serial).padStart(20, '0')}`,
  settings: (url) => ({
    type: 'google',
    url,
    tokenUrl: `${url}/token`,
    admin: ADMIN,
    credentials: JSON.stringify({
      type: 'service_account',
      client_email: SERVICE_ACCOUNT,
      private_key_id: 'stand-in',
      private_key: keyPair().privateKey.export({ type: 'pkcs8', format: 'pem' }),
    }),
  }),
  listen: overHttp(serve, () => refusal(403, 'userRateLimitExceeded')),
};

function serve(tenant: Tenant, request: DirectoryRequest): DirectoryReply {
  const { method, path, query, body } = request;
  if (method === 'POST' && path === '/token') return signIn(tenant, request);
  const scopes = permissionsOf(tenant, request);
  if (!scopes) return refusal(401, 'authError');
  const given = (scope: string, reply: () => DirectoryReply) =>
    scopes.includes(scope) ? reply() : refusal(403, 'insufficientPermissions');
  if (method === 'GET' && path === '/admin/directory/v1/users')
    return given(READ_USERS, () => list(tenant, query));

  const [, route, escaped = '', rest] =
    /^\/admin\/(directory|reports)\/v1(?:\/activity)?\/users\/([^/]+)(.*)$/.exec(path) ?? [];
  const key = decodeURIComponent(escaped);
  const user = tenant.users.find(
    ({ id, login, aliases }) => id === key || [login, ...aliases].some((name) => sameName(name, key)),
  );
  // An address at another customer's domain is forbidden, and not unknown.
  const isForeign = () => key.includes('@') && usersAt(tenant, key.replace(/.*@/, '')).length === 0;
  const onUser = (scope: string, reply: (found: DirectoryUser) => DirectoryReply) =>
    given(scope, () =>
      user ? reply(user) : isForeign() ? refusal(403, 'forbidden') : refusal(404, 'notFound'),
    );
  // Only a super admin may manage an admin.
  const manage = (scope: string, reply: (found: DirectoryUser) => DirectoryReply) =>
    onUser(scope, (found) => (found.admin ? refusal(403, 'forbidden') : reply(found)));
  switch (`${method} ${route}${rest}`) {
    case 'GET directory':
      return onUser(READ_USERS, (found) => ({ status: 200, body: userOf(found) }));
    case 'POST directory/signOut':
      return manage(END_SESSIONS, (found) => {
        carryOut(tenant, found, 'revoke-sessions');
        return { status: 204 };
      });
    case 'PUT directory':
      return manage(CHANGE_USERS, (found) => {
        if (JSON.stringify(parseBody(body)) !== JSON.stringify(RESET)) return refusal(400, 'invalid');
        carryOut(tenant, found, 'require-reset');
        return { status: 200, body: userOf(found) };
      });
    case 'GET reports/applications/login':
      return onUser(READ_REPORTS, (found) => activities(tenant, found, 'password_edit', query));
    case 'GET reports/applications/admin': {
      const about = tenant.users.find(({ login }) => sameName(query.get('filters'), `USER_EMAIL==${login}`));
      return given(READ_REPORTS, () => activities(tenant, about, 'CHANGE_PASSWORD', query));
    }
    default:
      return refusal(400, 'badRequest');
  }
}

function refusal(code: number, reason: string): DirectoryReply {
  const message = 'The request was not carried out.';
  return {
    status: code,
    body: { error: { code, message, errors: [{ domain: 'global', reason, message }] } },
  };
}

function usersAt({ users }: Tenant, domain: string): DirectoryUser[] {
  return users.filter(({ login }) => sameName(login.replace(/.*@/, ''), domain));
}

function list(tenant: Tenant, query: URLSearchParams): DirectoryReply {
  const found =
    query.get('customer') === 'my_customer' ? tenant.users : usersAt(tenant, query.get('domain') ?? '');
  if (found.length === 0 && !query.has('customer')) return refusal(400, 'badRequest');
  const users = found.slice(0, Number(query.get('maxResults') ?? 100)).map(userOf);
  return {
    status: 200,
    body: { ...(users.length > 0 && { users }) } satisfies admin_directory_v1.Schema$Users,
  };
}

function userOf(user: DirectoryUser): admin_directory_v1.Schema$User {
  const { id, login, aliases, enabled } = user;
  return {
    id,
    primaryEmail: login,
    ...(aliases.length > 0 && { aliases }),
    isAdmin: user.admin,
    isDelegatedAdmin: false,
    isEnrolledIn2Sv: user.mfa,
    suspended: !enabled,
    ...(!enabled && { suspensionReason: 'ADMIN' }),
    archived: false,
    changePasswordAtNextLogin: user.mustChangePassword,
    creationTime: isoOrNull(user.createdAt),
  };
}

/** A user's own change and an admin's reset are in different reports. One with nothing in it has no `items`. */
function activities(
  { now }: Tenant,
  user: DirectoryUser | undefined,
  name: 'password_edit' | 'CHANGE_PASSWORD',
  query: URLSearchParams,
): DirectoryReply {
  const body: admin_reports_v1.Schema$Activities = { kind: 'admin#reports#activities' };
  const isKept = user?.passwordChangedAt && now() - user.passwordChangedAt < REPORTS_KEPT;
  if (isKept && query.get('eventName') === name && user.wasResetByAdmin === (name === 'CHANGE_PASSWORD')) {
    const parameters = user.wasResetByAdmin ? [{ name: 'USER_EMAIL', value: user.login }] : undefined;
    body.items = [
      { id: { time: isoOrNull(user.passwordChangedAt) ?? undefined }, events: [{ name, parameters }] },
    ];
  }
  return { status: 200, body };
}

/** How far the clock of whoever signs an assertion may be ahead. */
const CLOCK_MARGIN = 5 * 60 * SECOND;

function signIn(tenant: Tenant, { body }: DirectoryRequest): DirectoryReply {
  const form = new URLSearchParams(body.toString());
  const refuse = (status: number, error: string) => ({
    status,
    body: { error, error_description: `Not accepted: ${body}` },
  });
  if (form.get('grant_type') !== 'urn:ietf:params:oauth:grant-type:jwt-bearer')
    return refuse(400, 'unsupported_grant_type');
  const [header = '', claims = '', signature = ''] = form.get('assertion')?.split('.') ?? [];
  const { iss, sub, aud, iat, exp, scope } = parseBody(Buffer.from(claims, 'base64url')) ?? {};
  const isValid =
    iss === SERVICE_ACCOUNT &&
    sub === ADMIN &&
    aud === `${tenant.url}/token` &&
    Number(iat) * SECOND <= tenant.now() + CLOCK_MARGIN &&
    Number(exp) * SECOND > tenant.now() &&
    (Number(exp) - Number(iat)) * SECOND <= TOKEN_LIFE &&
    verify(
      'sha256',
      Buffer.from(`${header}.${claims}`),
      keyPair().publicKey,
      Buffer.from(signature, 'base64url'),
    );
  if (!isValid) return refuse(400, 'invalid_grant');
  const asked = String(scope).split(' ');
  const scopes = [...tenant.granted].filter((granted) => asked.includes(SCOPE_PREFIX + granted));
  return scopes.length === asked.length ? issueToken(tenant, scopes) : refuse(401, 'unauthorized_client');
}
