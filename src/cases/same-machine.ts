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
  let alerted: Map<string, number[]> | undefined;

  /** The infections in progress, by organisation and hostname. Those of history are too many, and are searched by account. */
  function alertedCases(): Map<string, number[]> {
    const found = new Map<string, number[]>();
    const select = db.sql<[number, string, string | null]>(`
      SELECT cases.id, organisation, details ->> 'hostname' FROM cases INDEXED BY cases_in_line CROSS JOIN findings ON seq = first_seq
      WHERE cases.severity IN (0, 1, 2, 3) AND ${IN_PROGRESS} AND history = 0
    `);
    for (const [id, organisation, hostname] of select.raw().iterate()) {
      const key = `${organisation} ${normalise(hostname ?? '')}`;
      found.set(key, [...(found.get(key) ?? []), id]);
    }
    return found;
  }

  return (sighting) => {
    const hostname = sighting.kind === 'stealer' && normalise(sighting.details.hostname ?? '');
    if (!hostname) return sighting;
    const organisation = organisationAt(settings, sighting.domain);
    alerted ??= alertedCases();
    const ofAccount = db
      .sql<number>(`
        SELECT DISTINCT case_id FROM findings INDEXED BY findings_by_account CROSS JOIN cases ON cases.id = case_id
        WHERE account = ? AND organisation = ? AND ${IN_PROGRESS} AND normalised(details ->> 'hostname') = ?
      `)
      .pluck()
      .all(personOf(sighting.subject), organisation, hostname);
    const cases = [...ofAccount, ...(alerted.get(`${organisation} ${hostname}`) ?? [])];
    if (cases.length === 0) return sighting;
    const own = caseToJoin(context, sighting, { baseline: false, ignored: false, firstSeenAt: clock.now() });
    const earlier = cases.filter((id) => id < (own?.id ?? Infinity)).sort((a, b) => b - a)[0];
    return earlier
      ? { ...sighting, details: { ...sighting.details, sameMachineAs: caseName(earlier) } }
      : sighting;
  };
}
