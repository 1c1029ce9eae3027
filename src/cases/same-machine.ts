import { groupBy } from '../base/group-by.ts';
import { memoize } from '../base/memoize.ts';
import { normalise, personOf } from '../base/text/match.ts';
import type { Sighting } from '../findings/finding.ts';
import { caseName } from './case.ts';
import type { CaseContext } from './context.ts';
import { caseToJoin } from './filing.ts';
import { organisationAt } from './summary.ts';

const IN_PROGRESS = "cases.kind = 'stealer' AND cases.status IN ('open', 'acknowledged')";

/** Answers a function that names, in a new infection's sighting, another case of the same machine that is still in progress. */
export function createSameMachineCheck(context: CaseContext): <One extends Sighting>(sighting: One) => One {
  const { db, settings, clock } = context;

  /** An organisation's infections in progress, by hostname. Those of history are too many, and are searched by account. */
  const alertedIn = memoize((organisation: string) => {
    const select = db.sql<{ id: number; hostname: string | null }>(`
      SELECT cases.id, details ->> 'hostname' AS hostname FROM cases INDEXED BY cases_in_line CROSS JOIN findings ON seq = first_seq
      WHERE cases.severity IN (0, 1, 2, 3) AND ${IN_PROGRESS} AND history = 0 AND organisation = ?
    `);
    return groupBy(select.all(organisation), ({ hostname }) => normalise(hostname ?? ''));
  });

  return (sighting) => {
    const hostname = sighting.kind === 'stealer' && normalise(sighting.details.hostname ?? '');
    if (!hostname) return sighting;
    const organisation = organisationAt(settings, sighting.domain);
    const ofAccount = db
      .sql<number>(`
        SELECT DISTINCT case_id FROM findings INDEXED BY findings_by_account CROSS JOIN cases ON cases.id = case_id
        WHERE account = ? AND organisation = ? AND ${IN_PROGRESS} AND normalised(details ->> 'hostname') = ?
      `)
      .pluck()
      .all(personOf(sighting.subject), organisation, hostname);
    const cases = [...ofAccount, ...(alertedIn(organisation).get(hostname) ?? []).map(({ id }) => id)];
    if (cases.length === 0) return sighting;
    const own = caseToJoin(context, sighting, { baseline: false, ignored: false, firstSeenAt: clock.now() });
    const earlier = cases.filter((id) => id < (own?.id ?? Infinity)).sort((a, b) => b - a)[0];
    return earlier
      ? { ...sighting, details: { ...sighting.details, sameMachineAs: caseName(earlier) } }
      : sighting;
  };
}
