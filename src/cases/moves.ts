import type { Settings, Uses } from '../app/context.ts';
import { ERASED } from '../findings/eraser.ts';
import { organisationKeyOf, type WatchedDomain } from '../targets/domain.ts';
import { movesOf } from '../targets/moves.ts';

/** Moves the cases of the organisations that were renamed or taken in. Call it inside `write`. */
export function followOrganisations({ store, settings, clock }: Uses<'store' | 'settings' | 'clock'>): void {
  const domains = [...settings.domains.values()];
  for (const [from, to] of movesOf(store.organisations.tenures(), domains))
    store.organisations.move(from, to);
  store.organisations.record(
    domains.map((domain) => [domain.name, organisationKeyOf(domain)]),
    clock.now(),
  );
}

/** An organisation that had only this domain loses its key too. Call it inside `write`. */
export function forgetOrganisationsOf({ store }: Uses<'store'>, domain: string): void {
  for (const key of [domain, ...store.organisations.forget(domain)]) store.organisations.move(key, ERASED);
}

/** The first of an organisation's watched domains. Nothing if it has left the config. */
export function domainIn({ domains }: Settings, organisation: string): WatchedDomain | undefined {
  return [...domains.values()].find((domain) => organisationKeyOf(domain) === organisation);
}
