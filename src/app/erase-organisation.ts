import { forgetOrganisation, tenuresOf } from '../cases/organisations.ts';
import { organisationAt } from '../cases/summary.ts';
import type { Context } from './context.ts';
import { type ErasurePlan, type Extent, NOTHING, planErasure } from './erase.ts';
import { moveInSubjects } from './organisations.ts';

/**
 * Erases an organisation's cases wherever they are, and then each domain that has been its alone. A domain that
 * has also been another's keeps what that one found there.
 */
export function planOrganisationErasure(context: Context, organisation: string): ErasurePlan {
  const { db, settings } = context;
  const watched = [...settings.domains.keys()].map((domain) => ({
    domain,
    organisation: organisationAt(settings, domain),
  }));
  const tenures = [...tenuresOf(db), ...watched];
  const isOwn = (tenure: { organisation: string }) => tenure.organisation === organisation;
  const domains = [...new Set(tenures.filter(isOwn).map(({ domain }) => domain))].filter((name) =>
    tenures.filter(({ domain }) => domain === name).every(isOwn),
  );
  const ofCases = planErasure(context, { organisation });
  const ofDomains = () => domains.map((domain) => planErasure(context, { domain }));

  return {
    // Both steps would erase the same findings, and what goes with them.
    extent: combined([ofCases.extent, combined(ofDomains().map(({ extent }) => extent))], Math.max),
    async carryOut() {
      const done = [await ofCases.carryOut()];
      for (const { carryOut } of ofDomains()) done.push(await carryOut());
      if (!watched.some(isOwn)) db.write(() => forgetOrganisation(db, organisation, moveInSubjects(context)));
      return combined(done);
    },
  };
}

function combined(extents: Extent[], join = (a: number, b: number) => a + b): Extent {
  const total = { ...NOTHING };
  for (const extent of extents)
    for (const name of Object.keys(total) as (keyof Extent)[]) total[name] = join(total[name], extent[name]);
  return total;
}
