import { onTestFinished } from 'vitest';
import { createHttp } from '../../src/base/http/http.ts';
import { eventsOfCase } from '../../src/cases/history.ts';
import { createDirectory } from '../../src/directories/clients/registry.ts';
import { startDirectory } from '../../src/simulator/directories/stand-in.ts';
import { withCases } from '../cases/support.ts';
import { pinDate } from '../support/pinned-date.ts';
import { onlySources, startRig } from '../support/rig.ts';
import { createVirtualClock } from '../support/virtual-clock.ts';

/** Enough for the rules that are the same with every directory. */
export const PRODUCTS = ['entra', 'okta'] as const;
export const ALL_PRODUCTS = [...PRODUCTS, 'google', 'active-directory'] as const;
export const [USER, ADMIN] = ['a.user@example.com', 'admin@example.com'];
export const { signal } = new AbortController();
export const AUTO = { auto: true };
const USERS = [
  { login: USER, aliases: ['sales@example.com'] },
  { login: ADMIN, admin: true, mfa: false },
];

export async function startStandIn(type, options = {}) {
  const directory = await startDirectory({ type, users: USERS, ...options });
  onTestFinished(directory.close);
  return directory;
}

/** A client and its stand-in, on a virtual clock. */
export async function connect(type, options = {}, settingsOf = (settings) => settings) {
  const clock = createVirtualClock();
  const standIn = await startStandIn(type, { now: clock.now, ...options });
  const { fetch, close } = createHttp({});
  onTestFinished(close);
  const client = await createDirectory(settingsOf(standIn.settings), { fetch, clock });
  const logins = async (name) => (await client.find(name, signal))?.map(({ signInName }) => signInName);
  const signIns = () => standIn.requests.filter(({ path }) => path.endsWith('/token')).length;
  async function read(name = USER) {
    const [account] = await client.find(name, signal);
    return { ...account, ...(await client.detailsOf(account, signal)) };
  }
  /** When the password was changed, and since when it is unchanged. */
  const dates = (name?) => read(name).then((one) => [one.passwordChangedAt, one.passwordUnchangedSince]);
  return {
    clock,
    standIn,
    client,
    logins,
    read,
    dates,
    signIns,
    id: standIn.users[0].id,
    user: standIn.users[0],
  };
}

/** Faults the next `times` requests that `when` picks. */
export function fail(directory, fault, when = (_request) => true, times = Infinity) {
  let left = times;
  return directory.onRequest((request) => (when(request) && left-- > 0 ? fault : undefined));
}

export const isChange = ({ method, path }) =>
  !['GET', 'BIND', 'SEARCH'].includes(method) && !path.endsWith('/token');

/**
 * A rig whose baseline is over, for the organisation acme and its directory. Its clock begins at the same
 * time as the one that commands run on.
 */
export async function startDirectoryRig(
  type,
  acme = {},
  settings = {},
  beforeBaseline = (_data) => {},
  vendorOptions = {},
) {
  const start = pinDate();
  let now = Date.now;
  const directory = await startStandIn(type, { now: () => now() });
  const withAcme = (changes, others = {}) => ({
    domains: [],
    organisations: {
      acme: { domains: ['example.com'], directory: directory.settings, ...changes },
      ...others,
    },
  });
  const rig = await startRig(
    { sources: onlySources('stealer', 'combolist'), ...withAcme(acme), ...settings },
    { quota: { daily: 100_000 }, ...vendorOptions },
    start,
  );
  now = rig.clock.now;
  beforeBaseline(rig.vendor.data);
  await rig.sweep();

  return Object.assign(withCases(rig), {
    directory,
    reconfigure: (changes, others?) => rig.restart(withAcme(changes, others)),
    /** One machine, with a login at the company's own site for each username. */
    infect(username = USER, ...others) {
      const url = 'https://vpn.example.com/login';
      const extraCredentials = others.map((other) => ({ url, username: other }));
      return rig.vendor.data.addInfection('example.com', { logins: 1, url, username, extraCredentials })[0];
    },
    /** The logins whose accounts the directory has changed, in order. */
    changed: () => directory.changes.map(({ login }) => login),
    outcomes: (caseId = 1) =>
      eventsOfCase(rig.context.db, caseId)
        .filter((event) => event.type === 'contained')
        .map(({ note }) => note),
    rated: (subject) => rig.alerted().findLast((finding) => finding.subject === subject),
    problems: () => rig.notices('hook', 'health').map(({ state, problem }) => `${state} ${problem.key}`),
  });
}
