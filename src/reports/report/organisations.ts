import { groupBy } from '../../base/group-by.ts';
import { asciiHost } from '../../base/text/hosts.ts';
import { refang } from '../../base/text/inert-text.ts';
import type { CaseContext } from '../../cases/context.ts';
import { loggedOrganisations } from '../../cases/log.ts';
import { tenuresOf } from '../../cases/organisations.ts';
import { organisationAt } from '../../cases/summary.ts';
import { knownWord, UnknownName } from '../../findings/filter-words.ts';
import type { Span } from '../../health/coverage/spans.ts';
import { coveredDomains } from '../../health/coverage/watch-table.ts';
import { allBaselines } from '../../polling/baseline/table.ts';
import { partOf, type Reader } from '../../targets/actor.ts';
import { organisationKeyOf } from '../../targets/domain.ts';
import type { Tenure } from '../../targets/moves.ts';

/** As much of an organisation as a report may tell of. */
export interface Covered {
  key: string;
  name: string;
  /** The only domains of it that the reader may know of; absent for the whole organisation. */
  part?: string[];
  /** When its first domain began to be watched for it; Infinity once that has been erased. */
  joinedAt: number;
  /** A domain's coverage counts for the organisation that had it at the time. */
  tenures: Pick<Tenure, 'domain' | 'since' | 'until'>[];
}

/** By key. With no scope, also the organisations that have left the config. */
export function organisationsIn({ db, settings }: CaseContext, reader: Reader): Covered[] {
  const recorded = tenuresOf(db);
  const isRecorded = new Set(recorded.map(({ domain }) => domain));
  const unrecorded = [...new Set([...settings.domains.keys(), ...coveredDomains(db)])]
    .filter((domain) => !isRecorded.has(domain))
    .map((domain) => ({ domain, organisation: organisationAt(settings, domain), since: 0, until: null }));
  const tenures = [...recorded, ...unrecorded];
  const names = new Map(
    [...settings.domains.values()].map((domain) => [organisationKeyOf(domain), domain.organisation?.name]),
  );
  const baselines = groupBy(allBaselines(db), ({ domain }) => domain);
  const startOf = ({ domain, since }: Covered['tenures'][number]) =>
    Math.max(since, Math.min(...(baselines.get(domain)?.map(({ startedAt }) => startedAt) ?? [])));
  const keys = reader.organisations ?? [
    ...names.keys(),
    ...tenures.map(({ organisation }) => organisation),
    ...loggedOrganisations(db),
  ];
  return [...new Set(keys)].sort().map((key) => {
    const part = partOf(reader, key);
    const own = tenures.filter(
      ({ organisation, domain }) => organisation === key && (part?.includes(domain) ?? true),
    );
    return {
      key,
      name: names.get(key) ?? key,
      part,
      tenures: own,
      joinedAt: Math.min(...own.map(startOf)),
    };
  });
}

/** The domains that it had at some time in a period. */
export function domainsDuring({ tenures }: Covered, { from, to }: Span): string[] {
  const during = tenures.filter(({ since, until }) => since <= to && (until ?? Infinity) > from);
  return [...new Set(during.map(({ domain }) => domain))];
}

/** @throws UnknownName */
export function organisationNamed(known: Covered[], typed: string): Covered[] {
  const keys = known.map(({ key }) => key);
  const key = knownWord('org', keys, asciiHost(refang(typed)), UnknownName);
  return known.filter((one) => one.key === key);
}
