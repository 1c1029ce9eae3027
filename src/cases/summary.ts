import { inert } from '../base/text/inert-text.ts';
import { number } from '../base/text/wording.ts';
import type { Database } from '../db/database.ts';
import type { Accounts } from '../findings/company-accounts.ts';
import { whereClause } from '../findings/filter.ts';
import {
  isClosed,
  type Sighting,
  type Status,
  severityRank,
  type TaggedFinding,
} from '../findings/finding.ts';
import { type Kind, traitsOf } from '../findings/kinds/kinds.ts';
import type { StoredFinding } from '../findings/row.ts';
import { findingBySeq } from '../findings/search.ts';
import { partOf, type Reader, within } from '../targets/actor.ts';
import { organisationKeyOf } from '../targets/domain.ts';
import { type Case, type CaseSummary, caseName, caseStateOf, isReadyToClose } from './case.ts';
import type { CaseContext, CaseSettings } from './context.ts';
import type { CaseEvent } from './event.ts';
import type { Change } from './history.ts';
import { type Cell, cellsOf } from './list.ts';
import { machineStateOf } from './machines.ts';
import { countMembers, worstFindings } from './members.ts';
import { getCase } from './table.ts';

const LONGEST_TITLE = 200;
const REASONS_SHOWN = 5;

/** A case's title, from its first finding. */
export function titleOf(first: Sighting): string {
  return inert(traitsOf(first.kind).title(first), LONGEST_TITLE);
}

/** The key of the organisation in which a new case at this domain opens. */
export function organisationAt({ domains }: CaseSettings, name: string): string {
  const domain = domains.get(name);
  return domain ? organisationKeyOf(domain) : name;
}

/** Whether a finding's domain is still watched for the organisation of its case. */
export function isWatchedFor(
  { domains }: CaseSettings,
  finding: { domain: string; organisation: string },
): boolean {
  const domain = domains.get(finding.domain);
  return domain !== undefined && organisationKeyOf(domain) === finding.organisation;
}

/** What the config says of a finding's domain now, unless that has gone to another organisation. */
export function tagsOf(settings: CaseSettings, finding: StoredFinding): string[] {
  return isWatchedFor(settings, finding) ? (settings.domains.get(finding.domain)?.tags ?? []) : [];
}
export function tagged(settings: CaseSettings, stored: StoredFinding): TaggedFinding {
  const { seq, baseline, status, ...finding } = stored;
  return { ...finding, tags: tagsOf(settings, stored) };
}

/** The page of a finding's case. A reader with a scope gets none, unless a client could sign in to see it. */
export function linkTo(
  { pagesUrl, clients }: CaseSettings,
  { scope }: Reader,
  { caseId, organisation }: Pick<StoredFinding, 'caseId' | 'organisation'>,
): string | null {
  return pagesUrl && (scope === null || clients.has(organisation))
    ? `${pagesUrl}/cases/${caseName(caseId)}`
    : null;
}

/** A case as far as a reader may know it; null if none of its findings is in their scope. */
export function summaryOf({ db, settings }: CaseContext, reader: Reader, one: Case): CaseSummary | null {
  const { id, kind, organisation, history, openedAt } = one;
  const scope = partOf(reader, organisation);
  const stored = findingBySeq(db, one.firstSeq);
  const first =
    stored && (scope?.includes(stored.domain) ?? true)
      ? stored
      : worstFindings(db, { caseId: id, domains: scope }, 1)[0];
  if (!first) return null;
  const cells = cellsOf(db, id, reader.parts);
  return {
    ...caseStateOf(one),
    id,
    kind,
    history,
    openedAt,
    organisation,
    organisationName: isWatchedFor(settings, first)
      ? settings.domains.get(first.domain)?.organisation?.name
      : undefined,
    domains: [...new Set(cells.map(({ domain }) => domain))],
    title: titleOf(first),
    reasons: reasonsOfCase(kind, cells),
    count: cells.reduce((sum, { count }) => sum + count, 0),
    ...accountTotals(db, id, scope),
    ...(kind === 'stealer' && machineStateOf(db, id) === 'waiting' && { isMachineWaiting: true }),
    link: linkTo(settings, reader, first),
  };
}

/**
 * What is left to do, for every message, page and command.
 * @param status the finding's, where it is shown by itself
 */
export function stepsLeft(
  one: CaseSummary,
  finding: Sighting,
  accounts: Accounts | undefined,
  status: Status = one.status,
): string[] {
  if (isClosed(status)) return [];
  const progress = { accounts, isAcknowledged: status === 'acknowledged', isReady: isReadyToClose(one) };
  return traitsOf(finding.kind).steps(finding, progress);
}

/** `src/accounts/update.ts` writes these counts. */
function accountTotals(
  db: Database,
  caseId: number,
  domains?: string[],
): Pick<CaseSummary, 'accountCount' | 'exposed'> {
  const { where, values } = whereClause({ caseId, domains });
  const select = db.sql<Pick<CaseSummary, 'accountCount' | 'exposed'>>(`
    SELECT total(count) AS accountCount, total(count * (state = 'exposed')) AS exposed FROM case_account_totals WHERE ${where}
  `);
  return select.get(values) ?? { accountCount: 0, exposed: 0 };
}

/** An event, and the case as it left it. */
export interface CaseChange {
  case: CaseSummary;
  event: CaseEvent;
}

export function changeOf(context: CaseContext, reader: Reader, { event, state }: Change): CaseChange | null {
  const one = getCase(context.db, event.caseId);
  const summary = one && summaryOf(context, reader, { ...one, ...state });
  return summary ? { case: summary, event } : null;
}

/** For a caller that needs no summary, which costs more. */
export function isCaseInScope({ db }: CaseContext, reader: Reader, caseId: number): boolean {
  return reader.organisations === null || countMembers(db, within(reader, { caseId })) > 0;
}

/**
 * Reasons that are true of a whole case. One event is told by its worst findings. In a list, a reason that
 * only some have says how many: `5 of 301: Login for Microsoft 365, an identity provider`.
 */
function reasonsOfCase(kind: Kind, cells: Cell[]): string[] {
  const worstFirst = cells.toSorted(
    (a, b) => severityRank(b.severity) - severityRank(a.severity) || b.count - a.count,
  );
  const isEvent = traitsOf(kind).caseIs === 'event';
  const counts = new Map<string, number>();
  for (const { severity, reasons, count } of worstFirst) {
    if (isEvent && severity !== worstFirst[0]?.severity) break;
    for (const reason of reasons) counts.set(reason, (counts.get(reason) ?? 0) + count);
  }
  const total = cells.reduce((sum, { count }) => sum + count, 0);
  // The reasons that every finding has come first, or a long list of hosts would crowd out "MADE-UP DATA".
  return [...counts]
    .sort(([, a], [, b]) => Number(b === total) - Number(a === total))
    .slice(0, REASONS_SHOWN)
    .map(([reason, count]) =>
      isEvent || count === total ? reason : `${number(count)} of ${number(total)}: ${reason}`,
    );
}
