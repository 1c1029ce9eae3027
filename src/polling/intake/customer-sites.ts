import { hash } from 'node:crypto';
import { z } from 'zod';
import { personOf } from '../../base/text/match.ts';
import { number } from '../../base/text/wording.ts';
import { defineSlot, field } from '../../db/slot.ts';
import { hasLogin } from '../../findings/seen-set.ts';
import { accountDomainsOf, isMailWithin, type WatchedDomain } from '../../targets/domain.ts';
import { otherTarget, type Target, targetKey } from '../../targets/target.ts';
import { labelOf, watchedAt } from '../../targets/watched.ts';
import { SOURCE_NAMES } from '../../vendor/sources/registry.ts';
import type { SourcePage, SourceRow } from '../../vendor/sources/source.ts';
import { removeBaseline } from '../baseline/table.ts';
import type { PollingContext } from '../context.ts';
import type { ListKey } from '../tracker/list.ts';
import { checkIfFree } from '../wake.ts';
import { baselineKeyOf, targetsOf } from '../watched.ts';

/** By target: how many outside addresses have had a login there, and a hash of the domains that were not outside. */
const staffHostSlot = defineSlot('staff-host', z.object({ outsiders: field.amount, insiders: field.text }));

/** With so many outside addresses, a host is taken for one where customers sign in. */
const MOST_OUTSIDERS = 1000;

/**
 * At a staff host that turns out to be a customer site, the rows of outside addresses make no sighting, which is
 * said once. Usernames that are no address, and the organisation's own, go on being reported.
 */
export function withoutCustomers(context: PollingContext, key: ListKey, page: SourcePage): SourcePage {
  const { db, settings } = context;
  const [watched] = targetsOf(settings, key).watched;
  if (key.target.is !== 'host' || !watched) return page;
  const { name: host, domain } = watched;
  const outsiderIn = ({ sightings }: SourceRow) =>
    sightings.find(({ subject }) => isOutsideAddress(subject, domain))?.subject;

  if (!isCustomerSite(context, key)) {
    const outsiders = new Set(page.rows.flatMap((row) => outsiderIn(row) ?? []).map(personOf));
    const more = [...outsiders].filter((person) => !hasLogin(db, domain.name, person, host)).length;
    if (more === 0) return page;
    db.write(() => {
      slotOf(context, key).update(({ outsiders: before }) => ({
        outsiders: before + more,
        insiders: insidersOf(domain),
      }));
      if (isCustomerSite(context, key)) warn(context, host, [domain.name]);
    });
    if (!isCustomerSite(context, key)) return page;
  }
  // Under an id of its own, so that the row can still become a finding if it turns out to be a colleague's.
  const leftOut = (row: SourceRow) => ({ ...row, sightings: [], countedAs: `-${row.countedAs}` });
  return { ...page, rows: page.rows.map((row) => (outsiderIn(row) ? leftOut(row) : row)) };
}

/** Once other addresses count as the organisation's own, a customer site is judged afresh, with a new baseline. */
export function reconsiderCustomerSites(context: PollingContext): void {
  const { db, settings } = context;
  for (const watched of [...settings.domains.values()].flatMap(watchedAt)) {
    if (
      !isCustomerSite(context, watched) ||
      slotOf(context, watched).get().insiders === insidersOf(watched.domain)
    )
      continue;
    slotOf(context, watched).set({ outsiders: 0, insiders: '' });
    for (const source of SOURCE_NAMES) removeBaseline(db, baselineKeyOf(source, watched));
  }
}

export function isCustomerSite(context: PollingContext, key: { target: Target }): boolean {
  return key.target.is === 'host' && slotOf(context, key).get().outsiders >= MOST_OUTSIDERS;
}

function slotOf({ db }: PollingContext, { target }: { target: Target }) {
  return staffHostSlot(db, targetKey(target));
}

/** A hash, so that the slot names no domain. */
function insidersOf(domain: WatchedDomain): string {
  return hash('sha256', accountDomainsOf(domain).toSorted().join());
}

function isOutsideAddress(account: string, domain: WatchedDomain): boolean {
  const own = accountDomainsOf(domain);
  const isAddress = /@.+\./.test(account);
  return (
    isAddress && !own.some((name) => isMailWithin(account, name)) && labelOf(account, domain) === undefined
  );
}

function warn(context: PollingContext, host: string, domains: string[]): void {
  context.note({
    key: 'customer-site',
    title:
      'A staff host looks like a customer site, so logins of outside addresses there are no longer stored',
    detail: `${host} has logins of ${number(MOST_OUTSIDERS)} or more outside addresses.`,
    advice: 'Take it out of staffHosts. If those addresses are your own, add their domain to accountDomains.',
    domains,
  });
}

// A domain's window lists every login at its sites, so it shows a new one at a staff host there for no more credits.

/** Has each staff host on the page checked at once. Answers how many of the page's customers are its staff. */
export function wakeStaffHosts(context: PollingContext, { customers }: SourcePage): number {
  const { settings } = context;
  if (!('host-stealer' in settings.sources)) return 0;
  const staffHosts = new Set<string>();
  for (const site of new Set(customers)) {
    const key = { source: 'host-stealer', target: otherTarget('host', site) };
    if (targetsOf(settings, key).watched.length === 0 || isCustomerSite(context, key)) continue;
    staffHosts.add(site);
    checkIfFree(context, key);
  }
  return customers.filter((site) => staffHosts.has(site)).length;
}
