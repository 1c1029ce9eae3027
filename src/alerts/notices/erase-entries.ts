import { personOf } from '../../base/text/match.ts';
import { eraseFromCase, eraseFromEvent, eraseFromLink } from '../../cases/erasure.ts';
import { FINDINGS_SHOWN } from '../../cases/members.ts';
import { caseSummary } from '../../cases/queries.ts';
import { tagged } from '../../cases/summary.ts';
import type { Accounts } from '../../findings/company-accounts.ts';
import { type Eraser, eraseFromFinding, otherAccounts, owns } from '../../findings/eraser.ts';
import type { FindingFilter } from '../../findings/filter.ts';
import { severityRank, type TaggedFinding } from '../../findings/finding.ts';
import type { StoredFinding } from '../../findings/row.ts';
import { iterateFindings } from '../../findings/search.ts';
import { EVERYBODY, partOf } from '../../targets/actor.ts';
import type { Omitted } from '../cards/model.ts';
import type { CaseEntry } from '../case-entry.ts';
import type { NoticeErasure } from '../notice.ts';
import { toldOfCase } from '../outbox/told.ts';
import { inScope, takesNews } from '../routing.ts';

export const NEWS: FindingFilter = { baseline: false, ignored: false };

type Listing = { groups: CaseEntry[]; omitted: Omitted };

/** The cases of an alert, without the erased; null if none is left. */
export function eraseFromAlerted(erasure: NoticeErasure, alert: Listing): Listing | null {
  const groups = eraseFromEntries(erasure, alert.groups, NEWS).sort(worstFirst);
  if (groups.length > 0) return { groups, omitted: alert.omitted };
  if (alert.omitted.groups === 0) return null;

  // Every case on show was erased, so those that were only counted move up.
  const members = new Map<number | undefined, TaggedFinding[]>();
  const counted = otherFindings(
    erasure.eraser,
    lastArrivals(erasure, NEWS, alert.omitted.findings + sizeOf(alert.groups)),
  );
  for (const finding of counted) {
    const entry = members.get(finding.caseId) ?? [];
    entry.push(finding);
    members.set(finding.caseId, entry);
  }
  const rest = [...members.values()].flatMap((findings) => entryOf(findings) ?? []).sort(worstFirst);
  const shown = rest.splice(0, alert.groups.length).flatMap((entry) => withCase(erasure, entry));
  const omitted = { groups: rest.length, findings: sizeOf(rest) };
  return shown.length > 0 ? { groups: shown, omitted } : null;
}

function withCase(erasure: NoticeErasure, entry: Omit<CaseEntry, 'case'>): CaseEntry[] {
  const { context, eraser } = erasure;
  const summary = caseSummary(context, erasure.message.routing ?? EVERYBODY, entry.findings[0]?.caseId ?? 0);
  const rest = summary && eraseFromCase(eraser, summary);
  return rest ? [{ ...entry, case: rest }] : [];
}

/**
 * Everybody else's findings stay, and those that were only counted take the places of the erased.
 * @param filter what the findings of these cases have in common
 */
export function eraseFromEntries(
  erasure: NoticeErasure,
  groups: CaseEntry[],
  filter: FindingFilter,
): CaseEntry[] {
  const { eraser, erasedNotes } = erasure;
  return groups.flatMap((before) => {
    const { update, count, subjects } = before;
    const summary = eraseFromCase(eraser, before.case);
    if (!summary) return [];
    const entry: CaseEntry = {
      ...before,
      findings: otherFindings(eraser, before.findings),
      accounts: before.accounts && eraseFromAccounts(eraser, before.accounts),
      ownHosts: before.ownHosts?.filter((host) => eraser.redact(host) === host),
      link: eraseFromLink(eraser, before.link),
      case: summary,
      update: update && {
        ...update,
        notes: update.notes?.map((one) => eraseFromEvent(eraser, one, erasedNotes)),
      },
    };
    const shown = entry.findings;
    if (shown.length === before.findings.length) return [entry];

    const all =
      count > before.findings.length ? lastArrivals(erasure, { ...filter, caseId: summary.id }, count) : [];
    const hidden = otherFindings(eraser, all).filter(({ id }) => !shown.some((finding) => finding.id === id));
    const left = entryOf([...shown, ...hidden]);
    if (!left) return [];
    const newSubjects = Math.max(0, entry.newSubjects - ((subjects ?? 0) - (left.subjects ?? 0)));
    // The accounts of a list are those of its findings, which have changed.
    const accounts = entry.kind === 'stealer' ? entry.accounts : undefined;
    return [{ ...entry, ...left, newSubjects, accounts }];
  });
}

function eraseFromAccounts(eraser: Eraser, accounts: Accounts): Accounts {
  const shown = otherAccounts(eraser, accounts.shown);
  return { ...accounts, shown, total: accounts.total - accounts.shown.length + shown.length };
}

/** A message names only some of its findings. All of them are the last to have arrived before it was made. */
function lastArrivals(erasure: NoticeErasure, filter: FindingFilter, count: number): TaggedFinding[] {
  const { db, settings } = erasure.context;
  const found: TaggedFinding[] = [];
  for (const finding of iterateFindings(db, { ...filter, until: erasure.message.createdAt + 1 })) {
    if (couldHold(erasure, finding) && found.push(tagged(settings, finding)) === count) break;
  }
  return found;
}

function couldHold(erasure: NoticeErasure, finding: StoredFinding): boolean {
  const { notice, channel, routing } = erasure.message;
  if (!routing) return true;
  if (!inScope(routing, finding.domain) && partOf(routing, finding.organisation)) return false;
  if (notice.type !== 'alert' || takesNews(routing, finding)) return true;
  const isOverdue = notice.groups.some(({ update }) => update?.is === 'overdue');
  return isOverdue && toldOfCase(erasure.context.db, channel, finding.caseId) !== undefined;
}

/** Those of others, without what they say about the erased. */
export function otherFindings(eraser: Eraser, findings: TaggedFinding[]): TaggedFinding[] {
  return findings
    .filter((finding) => !owns(eraser, finding))
    .map((finding) => eraseFromFinding(eraser, finding));
}

function entryOf(members: TaggedFinding[]): Omit<CaseEntry, 'case'> | null {
  const findings = members.toSorted(worstFirst).slice(0, FINDINGS_SHOWN);
  if (!findings[0]) return null;
  const { kind, domain, severity } = findings[0];
  const subjects = new Set(members.map(({ subject }) => personOf(subject))).size;
  return { kind, domain, severity, count: members.length, subjects, newSubjects: 0, findings };
}

function worstFirst(a: Pick<CaseEntry, 'severity'>, b: Pick<CaseEntry, 'severity'>): number {
  return severityRank(b.severity) - severityRank(a.severity);
}

function sizeOf(groups: { count: number }[]): number {
  return groups.reduce((sum, { count }) => sum + count, 0);
}
