import type { Headers } from 'undici';
import { z } from 'zod';
import { cappedWait, parseRetryAfter } from '../../base/retry.ts';
import { normalise } from '../../base/text/match.ts';
import { SECOND } from '../../base/time.ts';
import { ACTIONS } from '../containment/action.ts';
import {
  type Account,
  type Directory,
  type DirectoryIo,
  matchesFor,
  PASSWORD_ELSEWHERE,
  tryPermission,
} from '../directory.ts';
import { accountId, checkScope, createCalls, createOptionalReads, optionalTime } from './calls.ts';
import { type OktaLogin, oktaTokens, SCOPE_REFUSALS } from './okta-sign-in.ts';
import { passwordDates } from './password-dates.ts';

export type OktaSettings = { type: 'okta'; url: string } & OktaLogin;

const READ_USERS = 'okta.users.read';
const READ_ROLES = 'okta.roles.read';
const MANAGE_USERS = 'okta.users.manage';
/** Whoever has stolen a browser's logins can usually answer these too. */
const WEAK_FACTORS = ['question', 'email'];

/** Providers whose password Okta is not documented to expire. It does pass an expiry on to Active Directory. */
const UNEXPIRABLE = ['FEDERATION', 'SOCIAL', 'LDAP'];

/** Providers that check the password themselves, so Okta misses the changes that are made there. */
const DELEGATED = ['ACTIVE_DIRECTORY', 'LDAP'];
/** Providers whose users sign in with a password that Okta never sees. */
const FEDERATED = ['FEDERATION', 'SOCIAL'];

const user = z.object({
  id: accountId,
  status: z.string(),
  created: optionalTime,
  passwordChanged: optionalTime,
  profile: z.object({ login: z.string(), email: z.string().nullish() }),
  credentials: z
    .object({ provider: z.object({ type: z.string() }) })
    .nullable()
    .catch(null),
});
const users = z.array(user);
const roles = z.array(z.object({ status: z.string().optional() }));
const factors = z.array(z.object({ status: z.string(), factorType: z.string() }));

export function createOkta(settings: OktaSettings, io: DirectoryIo): Directory {
  const origin = settings.url.replace(/\/api\/v1$/, '');
  const hasApiToken = 'token' in settings;
  const tokensFor = oktaTokens(origin, settings, io);
  const { read, change } = createCalls(
    {
      baseUrl: `${origin}/api/v1/users`,
      scheme: hasApiToken ? 'SSWS' : 'Bearer',
      secrets: [],
      tokensFor,
      errorCode: z
        .object({ errorCode: z.string().regex(/^E\d{7}$/) })
        .transform(({ errorCode }) => errorCode),
      whenUnknown: 'Okta refused the token; check url, and that the token has not lapsed',
      whenForbidden: (scope) => `it takes ${scope}, and an admin role that covers this account`,
      waitAsked: (headers) => waitAsked(headers, io.clock.now()),
    },
    io,
  );
  const readUser = (name: string, signal: AbortSignal) =>
    read({ permission: READ_USERS, path: `/${encodeURIComponent(name)}` }, user, [400, 404], signal);
  const readRoles = (id: string, signal: AbortSignal) =>
    read({ permission: READ_ROLES, path: `/${id}/roles` }, roles, [], signal);

  const [attemptRoles, attemptFactors] = [createOptionalReads(io.clock), createOptionalReads(io.clock)];

  const askForScope = async (scope: string) =>
    hasApiToken
      ? { isGranted: null, remark: 'an API token has the rights of the admin who made it' }
      : checkScope(tokensFor(scope), SCOPE_REFUSALS);

  return {
    label: 'Okta',
    actions: ACTIONS,

    async find(name, signal) {
      // Okta also answers an id, `me` and a short name, and overlooks accents. It takes no slash in a path.
      const answered = /^\w[\w.+@-]*$/.test(name) ? await readUser(name, signal) : null;
      const login = normalise(answered?.profile.login ?? '');
      if (answered && (login === name || login.split('@')[0] === name)) return [accountOf(answered)];

      const quoted = JSON.stringify(name);
      const query = { search: `profile.login eq ${quoted} or profile.email eq ${quoted}`, limit: '10' };
      const found = (await read({ permission: READ_USERS, path: '', query }, users, [400], signal))?.map(
        accountOf,
      );
      return found ? matchesFor(name, found) : null;
    },

    async findById(id, signal) {
      const found = await readUser(id, signal);
      return found ? accountOf(found) : undefined;
    },

    // Okta holds no mail aliases, and an admin role may show only some of its users.
    knowsAllAt: async () => false,

    async detailsOf({ id }, signal) {
      const [held, enrolled] = await Promise.all([
        attemptRoles(() => readRoles(id, signal)),
        attemptFactors(() => read({ permission: READ_USERS, path: `/${id}/factors` }, factors, [], signal)),
      ]);
      const hasStrongFactor =
        'value' in enrolled &&
        enrolled.value?.some(
          ({ status, factorType }) => status === 'ACTIVE' && !WEAK_FACTORS.includes(factorType),
        );
      return {
        ...('value' in held ? { admin: held.value?.some(({ status }) => status !== 'INACTIVE') } : held),
        // Okta lists only the factors that its policy shows to the caller, so finding none proves nothing.
        ...(hasStrongFactor && { mfa: true }),
      };
    },

    act: (action, id) =>
      change(
        action === 'revoke-sessions'
          ? {
              permission: MANAGE_USERS,
              method: 'DELETE',
              path: `/${id}/sessions`,
              // Classic Engine keeps remembered devices unless told, and a stolen one passes MFA.
              query: { oauthTokens: 'true', forgetDevices: 'true' },
            }
          : { permission: MANAGE_USERS, method: 'POST', path: `/${id}/lifecycle/expire_password` },
      ),

    // Nothing on a user shows that its sessions were ended.
    shows: async (action, id, _sentAt, signal) =>
      action === 'require-reset' && (await readUser(id, signal))?.status === 'PASSWORD_EXPIRED',

    anyAccount: async (signal) =>
      (await read({ permission: READ_USERS, path: '', query: { limit: '1' } }, users, [], signal))?.map(
        accountOf,
      )[0],

    async checkPermissions(account, signal) {
      const reading = await (account
        ? tryPermission(readRoles(account.id, signal))
        : askForScope(READ_ROLES));
      const managing = await askForScope(MANAGE_USERS);
      return [
        { purpose: 'admins', permission: READ_ROLES, ...reading },
        ...ACTIONS.map((purpose) => ({ purpose, permission: MANAGE_USERS, ...managing })),
      ];
    },
  };
}

function accountOf({
  id,
  status,
  created,
  passwordChanged,
  profile,
  credentials,
}: z.output<typeof user>): Account {
  const provider = credentials?.provider.type ?? '';
  const dates = FEDERATED.includes(provider)
    ? {}
    : passwordDates(passwordChanged, created, status === 'PASSWORD_EXPIRED');
  return {
    id,
    signInName: profile.login,
    primaryAddress: profile.email ?? null,
    aliases: profile.email ? [normalise(profile.email)] : [],
    createdAt: created,
    // One that is locked out, staged or resetting its password is still somebody's.
    enabled: status !== 'SUSPENDED' && status !== 'DEPROVISIONED',
    isGuest: false,
    resetObjection: UNEXPIRABLE.includes(provider) ? PASSWORD_ELSEWHERE : null,
    ...dates,
    ...(DELEGATED.includes(provider) && { passwordUnchangedSince: undefined }),
  };
}

/** The end of the limit is a time on Okta's clock, which need not agree with ours. */
function waitAsked(headers: Headers, now: number): number | undefined {
  const resetAt = Number(headers.get('x-rate-limit-reset')) * SECOND;
  const theirNow = Date.parse(headers.get('date') ?? '') || now;
  return resetAt > 0 ? cappedWait(resetAt - theirNow) : parseRetryAfter(headers.get('retry-after'), now);
}
