import { otherTarget } from '../targets/target.ts';
import type { SourcePage } from '../vendor/sources/source.ts';
import type { PollingContext } from './context.ts';
import { isCustomerSite } from './customer-sites.ts';
import { checkIfFree } from './wake.ts';
import { targetsOf } from './watched.ts';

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
