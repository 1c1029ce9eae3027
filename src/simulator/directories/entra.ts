import { randomBytes } from 'node:crypto';
import type { Domain, PublicError, User, UserRegistrationDetails } from '@microsoft/microsoft-graph-types';
import { isoOrNull, SECOND } from '../../base/time.ts';
import { parseBody } from '../server.ts';
import { issueToken, overHttp, permissionsOf } from './http.ts';
import type { DirectoryReply, DirectoryRequest, DirectoryUser, Product, Tenant } from './tenant.ts';
import { carryOut, filtered, sameName } from './tenant.ts';

const APP = {
  tenant: 'tenant.example',
  clientId: '00000000-0000-4000-8000-000000000002',
  clientSecret: 'Stand-in~secret.of+the_directory',
};
const TOKEN_PATH = `/${APP.tenant}/oauth2/v2.0/token`;
const GRAPH = 'https://graph.microsoft.com';
const WITHOUT_SELECT = 'id,userPrincipalName,mail';
const REPORT = 'reports/authenticationMethods/userRegistrationDetails';
const REPORT_LIMIT = { requests: 5, per: 10 * SECOND };
const RESET = { passwordProfile: { forceChangePasswordNextSignInWithMfa: true } } satisfies User;

const unquoted = (text: string) => text.replaceAll("''", "'");
const TERMS: Parameters<typeof filtered>[2] = [
  [/userPrincipalName eq '((?:[^']|'')*)'/, ({ login }, text) => sameName(login, unquoted(text))],
  [/mail eq '((?:[^']|'')*)'/, (user, text) => sameName(userOf(user).mail, unquoted(text))],
  [
    /proxyAddresses\/any\(\w+:\w+ eq '((?:[^']|'')*)'\)/,
    (user, text) => userOf(user).proxyAddresses.some((entry) => sameName(entry, unquoted(text))),
  ],
];
/** These take `$count` and `ConsistencyLevel`. */
const ADVANCED_TERMS: typeof TERMS = [
  [/onPremisesSamAccountName eq '((?:[^']|'')*)'/, ({ samName }, text) => sameName(samName, unquoted(text))],
  [
    /endswith\(userPrincipalName,'((?:[^']|'')*)'\)/,
    ({ login }, text) => login.toLowerCase().endsWith(unquoted(text)),
  ],
];

export const entra: Product = {
  permissions: [
    'User.Read.All',
    'AuditLog.Read.All',
    'Domain.Read.All',
    'User.RevokeSessions.All',
    'User-PasswordProfile.ReadWrite.All',
  ],
  idOf: (serial) => `00000000-0000-4000-9000-${String(serial).padStart(12, '0')}`,
  settings: (url) => ({ type: 'entra', ...APP, url, tokenUrl: `${url}${TOKEN_PATH}` }),
  listen: overHttp(serve, ({ throttleSeconds }) => throttled(throttleSeconds)),
};

function serve(tenant: Tenant, request: DirectoryRequest): DirectoryReply {
  const { method, path, query } = request;
  if (method === 'POST' && path === TOKEN_PATH) return signIn(tenant, request);
  const permissions = permissionsOf(tenant, request);
  if (!permissions) return refusal(401, 'InvalidAuthenticationToken');
  const given = (permission: string, reply: () => DirectoryReply) =>
    permissions.includes(permission) ? reply() : refusal(403, 'Authorization_RequestDenied');
  if (method === 'GET' && path === '/v1.0/users') return given('User.Read.All', () => list(tenant, request));
  if (method === 'GET' && path.startsWith('/v1.0/domains/'))
    return given('Domain.Read.All', () => domain(tenant, path.slice('/v1.0/domains/'.length)));
  if (path.startsWith(`/v1.0/${REPORT}`) && isPastReportLimit(tenant))
    return throttled(REPORT_LIMIT.per / SECOND);
  if (method === 'GET' && path === `/v1.0/${REPORT}`)
    return given('AuditLog.Read.All', () => listAdmins(tenant, request));

  const [, route, name = '', rest = ''] =
    /^\/v1\.0\/(users|reports\/authenticationMethods\/userRegistrationDetails)\/([^/]+)(.*)$/.exec(path) ??
    [];
  const user = tenant.users.find(({ id, login }) => id === name || sameName(login, decodeURIComponent(name)));
  const onUser = (permission: string, reply: (found: DirectoryUser) => DirectoryReply) =>
    given(permission, () => (user ? reply(user) : refusal(404, 'Request_ResourceNotFound')));
  switch (`${method} ${route}${rest}`) {
    case 'GET users':
      return onUser('User.Read.All', (found) => ({ status: 200, body: selected(found, query) }));
    case `GET ${REPORT}`:
      return onUser('AuditLog.Read.All', registration);
    case 'POST users/revokeSignInSessions':
      return onUser('User.RevokeSessions.All', (found) => {
        if (!found.guest) carryOut(tenant, found, 'revoke-sessions');
        return { status: 200, body: { value: true } };
      });
    case 'PATCH users':
      return onUser('User-PasswordProfile.ReadWrite.All', (found) => requireReset(tenant, found, request));
    default:
      return refusal(400, 'BadRequest');
  }
}

function refusal(status: number, code: string): DirectoryReply {
  return {
    status,
    body: { error: { code, message: 'The request was not carried out.' } satisfies PublicError },
  };
}

function throttled(seconds: number): DirectoryReply {
  return { ...refusal(429, 'TooManyRequests'), headers: { 'retry-after': String(seconds) } };
}

function isPastReportLimit({ reportCalls, now }: Tenant): boolean {
  const isPast = now() - (reportCalls.at(-REPORT_LIMIT.requests) ?? -Infinity) < REPORT_LIMIT.per;
  if (!isPast) reportCalls.push(now());
  return isPast;
}

function domain({ users }: Tenant, id: string): DirectoryReply {
  const isFederated = users.some(({ login, signIn }) => signIn === 'federated' && login.endsWith(`@${id}`));
  return {
    status: 200,
    body: { id, authenticationType: isFederated ? 'Federated' : 'Managed' } satisfies Domain,
  };
}

function signIn(tenant: Tenant, { body }: DirectoryRequest): DirectoryReply {
  const form = new URLSearchParams(body.toString());
  // The description repeats what was sent, as the real one may.
  const refuse = (status: number, error: string, code: number) => ({
    status,
    body: { error, error_description: `AADSTS${code}: Not accepted: ${body}` },
  });
  if (form.get('grant_type') !== 'client_credentials') return refuse(400, 'invalid_request', 900144);
  if (form.get('client_id') !== APP.clientId) return refuse(400, 'unauthorized_client', 700016);
  if (form.get('client_secret') !== APP.clientSecret) return refuse(401, 'invalid_client', 7000215);
  if (form.get('scope') !== `${GRAPH}/.default`) return refuse(400, 'invalid_scope', 70011);
  const roles = [...tenant.granted];
  const parts = [
    '{"alg":"RS256"}',
    JSON.stringify({ aud: GRAPH, ...(roles.length > 0 && { roles }) }),
    randomBytes(64),
  ];
  return issueToken(tenant, roles, parts.map((part) => Buffer.from(part).toString('base64url')).join('.'));
}

function list({ users }: Tenant, { query, headers }: DirectoryRequest): DirectoryReply {
  const filter = query.get('$filter');
  const isAdvanced = query.get('$count') === 'true' && headers.consistencylevel === 'eventual';
  const found =
    filter === null ? users : filtered(users, filter, isAdvanced ? [...TERMS, ...ADVANCED_TERMS] : TERMS);
  if (!found) return refusal(400, 'Request_UnsupportedQuery');
  const value = found.slice(0, Number(query.get('$top') ?? 100)).map((user) => selected(user, query));
  return { status: 200, body: { value } };
}

function userOf(user: DirectoryUser) {
  const { id, login, aliases, guest, samName } = user;
  return {
    id,
    userPrincipalName: login,
    mail: guest ? (aliases[0] ?? null) : login,
    proxyAddresses: [`SMTP:${login}`, ...aliases.map((alias) => `smtp:${alias}`)],
    accountEnabled: user.enabled,
    userType: guest ? 'Guest' : 'Member',
    onPremisesSamAccountName: samName,
    onPremisesSyncEnabled: samName === null ? null : true,
    onPremisesImmutableId: samName !== null || user.signIn === 'federated' ? id : null,
    createdDateTime: isoOrNull(user.createdAt),
    lastPasswordChangeDateTime: isoOrNull(user.passwordChangedAt),
    signInSessionsValidFromDateTime: isoOrNull(user.sessionsEndedAt),
    passwordProfile: user.mustChangePassword ? { ...RESET.passwordProfile, password: null } : null,
  } satisfies User;
}

function selected(user: DirectoryUser, query: URLSearchParams): User {
  const fields = (query.get('$select') ?? WITHOUT_SELECT).split(',');
  return Object.fromEntries(Object.entries(userOf(user)).filter(([field]) => fields.includes(field)));
}

function rowOf({ id, admin, mfa }: DirectoryUser): UserRegistrationDetails {
  return { id, isAdmin: admin, isMfaRegistered: mfa };
}

/** The report leaves out disabled users. */
function registration(user: DirectoryUser): DirectoryReply {
  return user.enabled ? { status: 200, body: rowOf(user) } : refusal(404, 'Request_ResourceNotFound');
}

function listAdmins({ users }: Tenant, { query }: DirectoryRequest): DirectoryReply {
  if (query.get('$filter') !== 'isAdmin eq true') return refusal(400, 'BadRequest');
  return { status: 200, body: { value: users.filter(({ enabled, admin }) => enabled && admin).map(rowOf) } };
}

function requireReset(tenant: Tenant, user: DirectoryUser, { body }: DirectoryRequest): DirectoryReply {
  if (user.admin) return refusal(403, 'Authorization_RequestDenied');
  const isReset = JSON.stringify(parseBody(body)) === JSON.stringify(RESET);
  if (!isReset || user.samName !== null || user.signIn === 'federated')
    return refusal(400, 'Request_BadRequest');
  carryOut(tenant, user, 'require-reset');
  return { status: 204 };
}
