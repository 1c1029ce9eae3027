import { ERASED } from '../findings/eraser.ts';
import { organisationKeyOf, type WatchedDomain } from '../targets/domain.ts';
import { movesOf } from '../targets/moves.ts';
import type { CaseContext, CaseSettings } from './context.ts';
import { forgetTenures, moveOrganisation, recordTenures, tenuresOf } from './organisations.ts';

/** Moves the cases of the organisations that were renamed or taken in. Call it inside `write`. */
export function followOrganisations({ db, settings, clock }: CaseContext): void {
  const domains = [...settings.domains.values()];
  for (const [from, to] of movesOf(tenuresOf(db), domains)) moveOrganisation(db, from, to);
  recordTenures(
    db,
    domains.map((domain) => [domain.name, organisationKeyOf(domain)]),
    clock.now(),
  );
}

/** An organisation that had only this domain loses its key too. Call it inside `write`. */
export function forgetOrganisationsOf({ db }: CaseContext, domain: string): void {
  for (const key of [domain, ...forgetTenures(db, domain)]) moveOrganisation(db, key, ERASED);
}

/** The first of an organisation's watched domains. Nothing if it has left the config. */
export function domainIn({ domains }: CaseSettings, organisation: string): WatchedDomain | undefined {
  return [...domains.values()].find((domain) => organisationKeyOf(domain) === organisation);
}
