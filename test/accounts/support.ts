import { markAccounts } from '../../src/accounts/marking.ts';
import { countAccounts, findAccounts, iterateAccounts } from '../../src/accounts/queries.ts';
import { DAY, HOUR, utcDay } from '../../src/base/time.ts';
import { summaryOf } from '../../src/cases/summary.ts';
import { getCase } from '../../src/cases/table.ts';
import { operator } from '../../src/targets/actor.ts';
import { withCases } from '../cases/support.ts';
import { startStandIn } from '../directories/support.ts';
import { onlySources, startRig } from '../support/rig.ts';

export const [ANN, BOB, CYD] = ['ann@example.com', 'bob@example.com', 'cyd@example.com'];
export const SITES = {
  m365: 'https://login.microsoftonline.com/',
  vpn: 'https://vpn.example.com/login',
  xero: 'https://login.xero.com/',
  shop: 'https://shop.example.net/',
};
export const ANALYST = operator('analyst-1');
const START = Date.parse('2027-01-05T09:00:00Z');

/**
 * A rig whose baseline is over, for the organisation acme.
 * @param type its directory, in which Ann, Bob and Cyd last changed their passwords 400 days ago; or null for none
 */
export async function startAccountsRig(type, { history = (_rig) => {}, acme = {}, ...settings } = {}) {
  let now = () => START;
  const passwordChangedAt = START - 400 * DAY;
  const users = [{ login: ANN, aliases: ['sales@example.com'] }, { login: BOB }, { login: CYD }];
  const directory =
    type &&
    (await startStandIn(type, {
      now: () => now(),
      users: users.map((user) => ({ ...user, passwordChangedAt, createdAt: START - 2000 * DAY })),
    }));
  const own = { domains: ['example.com'], ...(directory && { directory: directory.settings }), ...acme };
  const base = await startRig(
    { sources: onlySources('stealer', 'combolist'), domains: [], organisations: { acme: own }, ...settings },
    { quota: { daily: 100_000 } },
    START,
  );
  now = base.clock.now;
  const dated = (daysOld) => utcDay(now() - daysOld * DAY);

  const rig = Object.assign(withCases(base), {
    directory,
    own,
    user: (login) => directory.users.find((one) => one.login === login),
    list: (username, url, daysOld = 0) =>
      base.vendor.data.addCombolist('example.com', { username, url, log_date: dated(daysOld) }),
    infect: (username, [url, ...others], daysOld = 1, fields = {}) =>
      base.vendor.data.addInfection('example.com', {
        logins: 1,
        username,
        url,
        log_date: dated(daysOld),
        extraCredentials: others.map((other) => ({ url: other, username })),
        ...fields,
      }),
    /** Lets time pass, and then does what `once` does. */
    async after(ms = HOUR) {
      base.clock.advance(ms);
      await base.app.monitor.sweep('everything');
      await base.app.monitor.checkAccounts();
      await base.app.monitor.flush();
    },
    changePassword(login) {
      base.clock.advance(HOUR);
      rig.user(login).passwordChangedAt = now();
    },
    account: (name) => findAccounts(base.context, ANALYST, name)[0],
    /** `exposed high`, by name. */
    states: (filter = {}, reader = ANALYST) =>
      Object.fromEntries(
        [...iterateAccounts(base.context, reader, filter)].map(({ name, state, severity }) => [
          name,
          state === 'exposed' ? `${state} ${severity}` : state,
        ]),
      ),
    exposed: (reader = ANALYST) => countAccounts(base.context, reader, { states: ['exposed'] }).total,
    case: (id) => summaryOf(base.context, ANALYST, getCase(base.context.db, id)),
    mark: (names, status, caseId?, actor = ANALYST) =>
      markAccounts(base.context, actor, { names, status, caseId }),
    last: () => base.alerted().at(-1),
  });
  history(rig);
  await base.sweep();
  return rig;
}
