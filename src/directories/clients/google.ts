import { z } from 'zod';
import { parseRetryAfter } from '../../base/retry.ts';
import { normalise } from '../../base/text/match.ts';
import { DAY } from '../../base/time.ts';
import { ACTIONS, type ActionName } from '../containment/action.ts';
import {
  type Account,
  asDirectoryError,
  type Directory,
  type DirectoryIo,
  Forbidden,
  tryPermission,
} from '../directory.ts';
import {
  accountId,
  checkScope,
  createCalls,
  createOptionalReads,
  optionalTime,
  tokensByScope,
} from './calls.ts';
import { type GoogleLogin, googleTokens, SCOPE_REFUSALS } from './google-sign-in.ts';
import { passwordDates } from './password-dates.ts';

export interface GoogleSettings extends GoogleLogin {
  type: 'google';
  url?: string;
}

const ADMIN_URL = 'https://admin.googleapis.com';
const USERS = '/directory/v1/users';
const READ_USERS = 'admin.directory.user.readonly';
const READ_REPORTS = 'admin.reports.audit.readonly';
const TO_ACT: Record<ActionName, string> = {
  'revoke-sessions': 'admin.directory.user.security',
  'require-reset': 'admin.directory.user',
};
const THROTTLING = ['userRateLimitExceeded', 'rateLimitExceeded', 'quotaExceeded'];
const REPORTS_KEPT = 180 * DAY;

const user = z.object({
  id: accountId,
  primaryEmail: z.string(),
  aliases: z.array(z.string()).nullish(),
  nonEditableAliases: z.array(z.string()).nullish(),
  isAdmin: z.boolean().nullish(),
  isDelegatedAdmin: z.boolean().nullish(),
  isEnrolledIn2Sv: z.boolean().nullish(),
  suspended: z.boolean().nullish(),
  suspensionReason: z.string().nullish(),
  archived: z.boolean().nullish(),
  changePasswordAtNextLogin: z.boolean().nullish(),
  creationTime: optionalTime,
});
const users = z.object({ users: z.array(user).default([]) });

const event = z.object({
  name: z.string(),
  parameters: z.array(z.object({ name: z.string(), value: z.string().nullish() })).default([]),
});
const activities = z.object({
  items: z.array(z.object({ id: z.object({ time: optionalTime }), events: z.array(event) })).default([]),
});

export function createGoogle(settings: GoogleSettings, io: DirectoryIo): Directory {
  const { clock } = io;
  const tokensFor = tokensByScope((scope) => googleTokens(settings, scope, io));
  const { read, change } = createCalls(
    {
      baseUrl: `${settings.url ?? ADMIN_URL}/admin`,
      scheme: 'Bearer',
      secrets: [],
      tokensFor,
      errorCode: z
        .object({
          error: z.object({ errors: z.array(z.object({ reason: z.string().regex(/^[A-Za-z]{1,60}$/) })) }),
        })
        .transform(({ error }) => error.errors[0]?.reason)
        .pipe(z.string()),
      throttlingCodes: THROTTLING,
      whenUnknown: 'Google refused a new token; check url and tokenUrl',
      whenForbidden: (scope, code) =>
        code === 'accessNotConfigured'
          ? "the Admin SDK API is not enabled in the service account's project"
          : `it takes ${scope}, and a role for admin that covers this account`,
      waitAsked: (headers) => parseRetryAfter(headers.get('retry-after'), clock.now()),
    },
    io,
  );
  const attempt = createOptionalReads(clock);
  const domainsHeld = new Set<string>();

  // Google answers 400 for the address of a group.
  const readUser = (key: string, signal: AbortSignal) =>
    read({ permission: READ_USERS, path: `${USERS}/${encodeURIComponent(key)}` }, user, [400, 404], signal);

  async function firstUser(among: Record<string, string>, signal: AbortSignal): Promise<Account | undefined> {
    const call = { permission: READ_USERS, path: USERS, query: { ...among, maxResults: '1' } };
    return (await read(call, users, [], signal))?.users.map(accountOf)[0];
  }
  const anyAccount = (signal: AbortSignal) => firstUser({ customer: 'my_customer' }, signal);

  /** A list of at most one. Null if Google cannot be asked for that user. */
  async function lastActivity(path: string, query: Record<string, string>, signal: AbortSignal) {
    const call = {
      permission: READ_REPORTS,
      path: `/reports/v1/activity/users/${path}`,
      query: { ...query, maxResults: '1' },
    };
    return (await read(call, activities, [400, 404], signal))?.items ?? null;
  }

  /** The times of the user's own last change, and of an admin's last reset. Null if they cannot be told. */
  async function passwordEvents({ id, signInName }: Account, signal: AbortSignal): Promise<number[] | null> {
    const [ownList, resetList] = await Promise.all([
      lastActivity(`${id}/applications/login`, { eventName: 'password_edit' }, signal),
      lastActivity(
        'all/applications/admin',
        { eventName: 'CHANGE_PASSWORD', filters: `USER_EMAIL==${signInName}` },
        signal,
      ),
    ]);
    if (!ownList || !resetList) return null;
    const [own, reset] = [ownList[0], resetList[0]];
    // Google ignores a parameter that it cannot use, and would then give some other event.
    const isOwn = own?.events.some(({ name }) => name === 'password_edit');
    const isReset = reset?.events.some(
      ({ name, parameters }) =>
        name === 'CHANGE_PASSWORD' &&
        parameters.some(
          ({ name, value }) => name === 'USER_EMAIL' && normalise(value ?? '') === normalise(signInName),
        ),
    );
    return [isOwn && own?.id.time, isReset && reset?.id.time].filter((time) => typeof time === 'number');
  }

  return {
    label: 'Google Workspace',
    actions: ACTIONS,

    async find(name, signal) {
      // Google has no short names, and would take a number for an id.
      if (!/^[\w'][\w.'+-]*@[\w.-]+$/.test(name)) return null;
      try {
        const found = await readUser(name, signal);
        return found ? [accountOf(found)].filter(({ aliases }) => aliases.includes(name)) : [];
      } catch (error) {
        if (!(error instanceof Forbidden)) throw error;
        // An address at another customer's domain is forbidden too. Only if users cannot be listed is a right missing.
        await anyAccount(signal);
        return null;
      }
    },

    async findById(id, signal) {
      const found = await readUser(id, signal);
      return found ? accountOf(found) : undefined;
    },

    async knowsAllAt(domain, signal) {
      if (domainsHeld.has(domain)) return true;
      if (await firstUser({ domain }, signal).catch((error) => void asDirectoryError(error)))
        domainsHeld.add(domain);
      return domainsHeld.has(domain);
    },

    async detailsOf(account, signal) {
      const answer = await attempt(() => passwordEvents(account, signal));
      if (!('value' in answer)) return answer;
      if (answer.value === null) return {};
      const { createdAt } = account;
      // An event from before the account was made is about a former holder of its address.
      const times = answer.value.filter((time) => time >= (createdAt ?? 0) && time <= clock.now());
      return times.length > 0
        ? passwordDates(Math.max(...times), createdAt)
        : { passwordUnchangedSince: Math.max(createdAt ?? 0, clock.now() - REPORTS_KEPT) };
    },

    act: (action, id) =>
      change({
        permission: TO_ACT[action],
        ...(action === 'revoke-sessions'
          ? { method: 'POST', path: `${USERS}/${id}/signOut` }
          : { method: 'PUT', path: `${USERS}/${id}`, body: { changePasswordAtNextLogin: true } }),
      }),

    // Nothing on a user shows that its sessions were ended.
    shows: async (action, id, _sentAt, signal) =>
      action === 'require-reset' && (await readUser(id, signal))?.changePasswordAtNextLogin === true,

    anyAccount,

    async checkPermissions(account, signal) {
      const reading = account
        ? tryPermission(passwordEvents(account, signal))
        : checkScope(tokensFor(READ_REPORTS), SCOPE_REFUSALS);
      return Promise.all([
        reading.then((check) => ({ purpose: 'password-dates' as const, permission: READ_REPORTS, ...check })),
        ...ACTIONS.map(async (purpose) => ({
          purpose,
          permission: TO_ACT[purpose],
          ...(await checkScope(tokensFor(TO_ACT[purpose]), SCOPE_REFUSALS)),
        })),
      ]);
    },
  };
}

function accountOf(found: z.output<typeof user>): Account {
  const { id, primaryEmail, aliases, nonEditableAliases, isAdmin, isDelegatedAdmin, suspensionReason } =
    found;
  // Google suspends an account by itself when it is abused or its sign-in is suspicious. Its owner has not left.
  const isSuspended = found.suspended === true && (suspensionReason ?? 'ADMIN') === 'ADMIN';
  return {
    id,
    signInName: primaryEmail,
    primaryAddress: primaryEmail,
    aliases: [primaryEmail, ...(aliases ?? []), ...(nonEditableAliases ?? [])].map(normalise),
    createdAt: found.creationTime,
    enabled: !isSuspended && !found.archived,
    isGuest: false,
    resetObjection: null,
    admin: isAdmin || (isDelegatedAdmin ?? isAdmin ?? undefined),
    mfa: found.isEnrolledIn2Sv ?? undefined,
  };
}
