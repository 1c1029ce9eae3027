import { z } from 'zod';
import { type EntraApp, entraTokens, permissionsIn } from '../../base/http/entra-tokens.ts';
import { parseRetryAfter } from '../../base/retry.ts';
import { normalise } from '../../base/text/match.ts';
import { SECOND } from '../../base/time.ts';
import { ACTIONS, type ActionName } from '../containment/action.ts';
import {
  type Account,
  asDirectoryError,
  type Directory,
  type DirectoryIo,
  matchesFor,
  PASSWORD_ELSEWHERE,
  tryPermission,
} from '../directory.ts';
import { accountId, type Call, createCalls, createOptionalReads, optionalTime } from './calls.ts';
import { createReport, READ_REPORT } from './entra-report.ts';
import { passwordDates } from './password-dates.ts';

export interface EntraSettings extends EntraApp {
  type: 'entra';
  url?: string;
}

const GRAPH_URL = 'https://graph.microsoft.com';
/** A national cloud's tokens name its own Graph address. Any other `url` is taken for a proxy to the global one. */
const NATIONAL_CLOUD = /^https:\/\/((dod-)?graph\.microsoft\.us|microsoftgraph\.chinacloudapi\.cn)(?=\/|$)/;

const READ_USERS = 'User.Read.All';
const READ_DOMAINS = 'Domain.Read.All';
const TO_ACT: Record<ActionName, string> = {
  'revoke-sessions': 'User.RevokeSessions.All',
  'require-reset': 'User-PasswordProfile.ReadWrite.All',
};

const user = z.object({
  id: accountId,
  userPrincipalName: z.string(),
  accountEnabled: z.boolean().nullish(),
  mail: z.string().nullish(),
  proxyAddresses: z.array(z.string()).nullish(),
  userType: z.string().nullish(),
  onPremisesSamAccountName: z.string().nullish(),
  onPremisesSyncEnabled: z.boolean().nullish(),
  onPremisesImmutableId: z.string().nullish(),
  createdDateTime: optionalTime,
  lastPasswordChangeDateTime: optionalTime,
  passwordProfile: z
    .object({
      forceChangePasswordNextSignIn: z.boolean().nullish(),
      forceChangePasswordNextSignInWithMfa: z.boolean().nullish(),
    })
    .nullish(),
});
const users = z.object({ value: z.array(user) });
const $select = Object.keys(user.shape).join();

const signInDomain = z.object({ authenticationType: z.string() });
const sessions = z.object({ signInSessionsValidFromDateTime: optionalTime });
const password = user.pick({ passwordProfile: true });

type User = z.output<typeof user>;

export function createEntra(settings: EntraSettings, io: DirectoryIo): Directory {
  const { clock } = io;
  const { url = GRAPH_URL } = settings;
  const tokens = entraTokens(settings, `${NATIONAL_CLOUD.exec(url)?.[0] ?? GRAPH_URL}/.default`, io);
  const calls = createCalls(
    {
      baseUrl: `${url.replace(/\/v1\.0$/, '')}/v1.0`,
      scheme: 'Bearer',
      secrets: [settings.clientSecret],
      tokensFor: () => tokens,
      errorCode: z
        .object({ error: z.object({ code: z.string().regex(/^[A-Za-z_2]{1,60}$/) }) })
        .transform(({ error }) => error.code),
      whenUnknown: 'Microsoft Graph refused a new token; check that url and tokenUrl are of one cloud',
      whenForbidden,
      waitAsked: (headers) => parseRetryAfter(headers.get('retry-after'), clock.now()),
    },
    io,
  );
  const { read, change } = calls;
  const report = createReport(calls, clock);
  const readUser = <Value>(name: string, fields: string, schema: z.ZodType<Value>, signal: AbortSignal) =>
    read(
      { permission: READ_USERS, path: `/users/${encodeURIComponent(name)}`, query: { $select: fields } },
      schema,
      [400, 404],
      signal,
    );
  const domainsHeld = new Set<string>();
  const federation = new Map<string, boolean>();
  const attempt = createOptionalReads(clock);

  /** Only an account's domain shows that it is federated. Every such account has an immutable id. */
  async function describe(found: User, signal: AbortSignal): Promise<Account> {
    const domain = normalise(found.userPrincipalName).replace(/.*@/, '');
    if (!found.onPremisesImmutableId || found.onPremisesSyncEnabled) return accountOf(found, false);
    if (!federation.has(domain)) {
      const call = { permission: READ_DOMAINS, path: `/domains/${encodeURIComponent(domain)}` };
      const answer = await attempt(() => read(call, signInDomain, [404], signal));
      if ('value' in answer) federation.set(domain, answer.value?.authenticationType === 'Federated');
      else if (answer.isPartial) return { ...accountOf(found, true), isPartial: true };
    }
    return accountOf(found, federation.get(domain));
  }

  return {
    label: 'Entra ID',
    actions: ACTIONS,

    async find(name, signal) {
      const isAddress = name.includes('@');
      // Graph gives other characters a meaning in a path, even when they are encoded.
      const own = isAddress && /^[\w.+@-]+$/.test(name) && (await readUser(name, $select, user, signal));
      if (own && normalise(own.userPrincipalName) === name) return [await describe(own, signal)];

      const call = isAddress
        ? listing(
            `userPrincipalName eq ${quoted(name)} or mail eq ${quoted(name)} or proxyAddresses/any(p:p eq ${quoted(`smtp:${name}`)})`,
          )
        : advanced(listing(`onPremisesSamAccountName eq ${quoted(name)}`));
      const listed = await read(call, users, [400], signal);
      const found = listed && (await Promise.all(listed.value.map((one) => describe(one, signal))));
      return found ? matchesFor(name, found) : null;
    },

    async findById(id, signal) {
      const found = await readUser(id, $select, user, signal);
      return found ? describe(found, signal) : undefined;
    },

    // A tenant that has no account at a domain says nothing of its people.
    async knowsAllAt(domain, signal) {
      if (domainsHeld.has(domain)) return true;
      const call = advanced(listing(`endswith(userPrincipalName,${quoted(`@${domain}`)})`));
      const found = await read(call, users, [400], signal).catch((error) => void asDirectoryError(error));
      if (found?.value.some(({ userPrincipalName }) => normalise(userPrincipalName).endsWith(`@${domain}`)))
        domainsHeld.add(domain);
      return domainsHeld.has(domain);
    },

    detailsOf: ({ id }, signal) => report.detailsOf(id, signal),

    act(action, id) {
      const permission = TO_ACT[action];
      if (action === 'revoke-sessions')
        return change({ permission, method: 'POST', path: `/users/${id}/revokeSignInSessions` });
      const body = { passwordProfile: { forceChangePasswordNextSignInWithMfa: true } };
      return change({ permission, method: 'PATCH', path: `/users/${id}`, body });
    },

    async shows(action, id, sentAt, signal) {
      if (action === 'require-reset') {
        const found = await readUser(id, 'passwordProfile', password, signal);
        return found?.passwordProfile?.forceChangePasswordNextSignInWithMfa === true;
      }
      const found = await readUser(id, 'signInSessionsValidFromDateTime', sessions, signal);
      // Graph gives this time in whole seconds.
      return (found?.signInSessionsValidFromDateTime ?? 0) > sentAt - SECOND;
    },

    async anyAccount(signal) {
      const found = await read(
        { permission: READ_USERS, path: '/users', query: { $select, $top: '1' } },
        users,
        [],
        signal,
      );
      return found?.value.map((one) => accountOf(one, false))[0];
    },

    async checkPermissions(account, signal) {
      const answer = await tokens.get();
      const granted = 'token' in answer ? permissionsIn(answer.token) : null;
      const inToken = (permission: string) => ({
        permission,
        isGranted: granted?.includes(permission) ?? null,
      });
      const remark = 'it also takes the User Administrator role, which was not checked';
      return [
        {
          purpose: 'admins',
          ...inToken(READ_REPORT),
          ...(account && (await tryPermission(report.readOne(account.id, signal)))),
        },
        {
          purpose: 'password-dates',
          ...inToken(READ_DOMAINS),
          remark: 'only federated and formerly synced accounts need it',
        },
        { purpose: 'revoke-sessions', ...inToken(TO_ACT['revoke-sessions']) },
        { purpose: 'require-reset', ...inToken(TO_ACT['require-reset']), remark },
      ];
    },
  };
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

function listing($filter: string): Call {
  return { permission: READ_USERS, path: '/users', query: { $filter, $select, $top: '10' } };
}

function advanced(call: Call): Call {
  return { ...call, query: { ...call.query, $count: 'true' }, headers: { consistencylevel: 'eventual' } };
}

/** @param isFederated undefined if the application may not read the account's domain */
function accountOf(found: User, isFederated: boolean | undefined): Account {
  const { forceChangePasswordNextSignIn, forceChangePasswordNextSignInWithMfa } = found.passwordProfile ?? {};
  const isResetPending = Boolean(forceChangePasswordNextSignIn || forceChangePasswordNextSignInWithMfa);
  const proxies = (found.proxyAddresses ?? []).map((entry) => /^smtp:(.+)/i.exec(entry)?.[1]);
  return {
    id: found.id,
    signInName: found.userPrincipalName,
    primaryAddress: found.mail ?? null,
    aliases: [found.mail, found.onPremisesSamAccountName, ...proxies].flatMap((name) =>
      name ? normalise(name) : [],
    ),
    createdAt: found.createdDateTime,
    enabled: found.accountEnabled !== false,
    isGuest: found.userType === 'Guest' || found.userPrincipalName.includes('#EXT#'),
    resetObjection: isFederated || found.onPremisesSyncEnabled ? PASSWORD_ELSEWHERE : null,
    // A federated user signs in with a password that Entra ID never sees.
    ...(isFederated === false &&
      passwordDates(found.lastPasswordChangeDateTime, found.createdDateTime, isResetPending)),
  };
}

function whenForbidden(permission: string, code: string | undefined): string {
  if (code?.includes('NonPremiumTenant')) return 'the tenant has no Entra ID P1 licence';
  return permission === TO_ACT['require-reset']
    ? `it takes ${permission} and the User Administrator role, or a higher role for an admin`
    : `the application needs admin consent for ${permission}`;
}
