import { normalise } from '../base/text/match.ts';
import { DAY } from '../base/time.ts';
import {
  type CountFilter,
  type FindingFilter,
  IN_PARTS,
  isWhole,
  oneOf,
  whereClause,
} from '../findings/filter.ts';
import { FilterRefused } from '../findings/filter-words.ts';
import { STATUSES } from '../findings/finding.ts';
import { caseIdOf } from './case.ts';
import { LEAKBELL } from './event.ts';

/** Kind, severity, status and time are the case's own. `domains` and `text` hold if they do for one of its findings. */
export interface CaseFilter extends CountFilter, Pick<FindingFilter, 'caseId' | 'text' | 'since' | 'until'> {
  caseIds?: number[];
  /** In any letter case. */
  owner?: string;
  isOwned?: boolean;
  /** Still open, and due by this time. */
  overdueAt?: number;
  /** Nobody has done anything to it within three days of this time. */
  idleAt?: number;
  afterId?: number;
  throughId?: number;
}

// These three filters select cases or findings alike.
export const TO_DO: CountFilter = { statuses: ['open'], severities: ['high', 'critical'], baseline: false };
export const IN_PROGRESS: CountFilter = { statuses: ['acknowledged'] };
export const OPEN_HISTORY: CountFilter = { ...TO_DO, baseline: true };

/** Critical work that somebody took, and that has stood still for three days, is to do again. */
export function stalledAt(now: number): CaseFilter {
  return { ...IN_PROGRESS, severities: ['critical'], idleAt: now };
}

const COUNTED = {
  organisations: oneOf('organisation', 'organisations'),
  kinds: oneOf('kind', 'kinds'),
  severities: oneOf('severity', 'severities'),
  statuses: oneOf('status', 'statuses'),
  baseline: 'history = :baseline',
};

const CONDITIONS = {
  ...COUNTED,
  caseId: 'id = :caseId',
  caseIds: oneOf('id', 'caseIds'),
  since: 'opened_at >= :since',
  until: 'opened_at < :until',
  owner: 'owner IS NOT NULL AND normalised(owner) = :owner',
  isOwned: '(owner IS NOT NULL) = :isOwned',
  overdueAt: "status = 'open' AND due_at <= :overdueAt",
  idleAt: `NOT EXISTS (
    SELECT 1 FROM events INDEXED BY events_by_case WHERE case_id = cases.id AND actor <> '${LEAKBELL}'
      AND abs(at - :idleAt) < ${3 * DAY}
  )`,
  afterId: 'id > :afterId',
  throughId: 'id <= :throughId',
  domains: `EXISTS (SELECT 1 FROM case_counts WHERE case_id = cases.id AND ${oneOf('domain', 'domains')})`,
  parts: `(${isWhole('organisation')} OR EXISTS (SELECT 1 FROM case_counts WHERE case_id = cases.id AND ${IN_PARTS}))`,
} satisfies Record<Exclude<keyof CaseFilter, 'text'>, string>;

export function caseClause({ text, ...filter }: CaseFilter) {
  const stored = { ...filter, owner: filter.owner && normalise(filter.owner) };
  const own = whereClause(stored, CONDITIONS);
  if (text === undefined) return own;
  const finding = whereClause({ text, domains: filter.domains, parts: filter.parts });
  return {
    where: `${own.where} AND EXISTS (SELECT 1 FROM findings WHERE case_id = cases.id AND ${finding.where})`,
    values: { ...own.values, ...finding.values },
  };
}

/** Whether the running counts of cases can answer it. */
export function isCounted(filter: CaseFilter): boolean {
  return Object.entries(filter).every(([name, value]) => value === undefined || name in COUNTED);
}

/** `FROM` and `WHERE`, through the narrowest index. SQLite keeps no statistics here, so it could only guess. */
export function caseSelection(filter: CaseFilter): ReturnType<typeof caseClause> & { from: string } {
  const { where, values } = caseClause(filter);
  const through = (index: string, also = 'TRUE') => ({
    from: `cases INDEXED BY ${index}`,
    where: `${where} AND ${also}`,
    values,
  });
  const { caseId, caseIds, organisations, overdueAt, owner, isOwned, severities } = filter;
  const byId = { from: 'cases NOT INDEXED', where, values };
  if (caseId !== undefined || caseIds) return byId;
  if (overdueAt !== undefined && !organisations) return through('cases_by_deadline');
  if (owner !== undefined || isOwned) return through('cases_owned', 'owner IS NOT NULL');
  if (organisations) return through('cases_by_organisation');
  // With a value for every column, each part of the index is read only as far as a page needs.
  const statuses = STATUSES.map((status) => `'${status}'`);
  const parts = [
    !filter.statuses && `status IN (${statuses})`,
    filter.baseline === undefined && 'history IN (0, 1)',
  ];
  return severities ? through('cases_in_line', parts.filter(Boolean).join(' AND ') || 'TRUE') : byId;
}

/**
 * The id in a `case` filter, as a person typed it.
 * @throws FilterRefused
 */
export function caseIdInFilter(typed: string | undefined): number | undefined {
  const caseId = typed === undefined ? undefined : caseIdOf(typed);
  if (caseId === null) throw new FilterRefused("case must be a case's id, such as C-12.");
  return caseId;
}
