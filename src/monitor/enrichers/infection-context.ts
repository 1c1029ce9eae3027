import type { Client } from '../../api/client.ts';
import { isApiError } from '../../api/errors.ts';
import type { InfectionRow } from '../../api/rows/infection.ts';
import { MOST_ACCOUNTS, MOST_HOSTS, mergeAccounts } from '../../core/findings/company-accounts.ts';
import type { InfectionContext } from '../../core/kinds/stealer.ts';
import { type Standing, standingOf } from '../../core/targets/company-login.ts';
import type { WatchedDomain } from '../../core/targets/domain.ts';
import { labelOf } from '../../core/targets/watched.ts';
import { DAY, happenedWithin, SECOND } from '../../core/time.ts';
import type { Budget } from '../budget/budget.ts';
import { slotMs } from '../budget/gate.ts';
import type { Uses } from '../context.ts';
import type { Enricher } from './enrich.ts';

const IDS_PER_CALL = 5;
const CALLS_PER_POLL = 2;
const HOSTS_KEPT = 20;
/** On top of the throttle. */
const PATIENCE = 15 * SECOND;

/**
 * Adds what the whole infection record says to stealer sightings.
 * @param poll counts the calls, which all pages of one poll share
 */
export function infectionContext(
  context: Uses<'store' | 'settings' | 'clock'> & { client: Client; budget: Budget },
  poll: { contextCalls: number },
): Enricher {
  const { store, settings, clock, client, budget } = context;
  const outsidePlan = store.slot('infectionContext', settings.keyId);
  const mayCall = () =>
    poll.contextCalls < CALLS_PER_POLL &&
    !happenedWithin(outsidePlan.get().until - DAY, DAY, clock.now()) &&
    budget.allows('daily', 'extra');

  function giveUp(error: unknown): never {
    poll.contextCalls = CALLS_PER_POLL;
    if (isApiError(error) && error.kind === 'plan') outsidePlan.update(() => ({ until: clock.now() + DAY }));
    throw error;
  }

  return {
    name: 'infection context',
    deadlineMs: CALLS_PER_POLL * slotMs(context) + PATIENCE,
    async lookUp(sightings, learned, signal) {
      const logins = sightings.filter((sighting) => sighting.kind === 'stealer');
      const ids = [...new Set(logins.map(({ details }) => details.logId ?? 0))].filter((id) => id > 0);
      while (ids.length > 0 && !signal.aborted && mayCall()) {
        poll.contextCalls += 1;
        const { rows } = await client.infections({ ids: ids.splice(0, IDS_PER_CALL) }).catch(giveUp);
        for (const { id, domain, details } of logins) {
          const record = rows.find(({ logId }) => logId === details.logId);
          const watched = settings.domains.get(domain);
          if (record && watched) learned.set(id, contextOf(record, watched, details.label !== undefined));
        }
      }
    },
  };
}

// Of a person's private logins, only their number is kept.
function contextOf(
  { device, logins }: InfectionRow,
  domain: WatchedDomain,
  isPrivate: boolean,
): InfectionContext {
  const standings = logins.map(({ site, url, username = '' }) =>
    site && !url?.startsWith('android:') ? standingOf(site, username, domain, isPrivate) : 'other',
  );
  const that = (standing: Standing) => logins.filter((_, index) => standings[index] === standing);
  const company = that('named').map(({ site = '', username = '' }) => ({
    username,
    hosts: [site],
    label: labelOf(username, domain),
  }));
  return {
    country: device?.country,
    osUser: device?.osUser,
    companyHosts: [...new Set(company.flatMap(({ hosts }) => hosts))].slice(0, HOSTS_KEPT),
    companyAccounts: mergeAccounts(company.filter(({ username }) => username !== ''))
      .slice(0, MOST_ACCOUNTS)
      .map((account) => ({ ...account, hosts: account.hosts.slice(0, MOST_HOSTS) })),
    unnamedLogins: that('counted').length || undefined,
    otherLogins: that('other').length,
  };
}
