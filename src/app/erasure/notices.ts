import type { Channel } from '../../alerts/channels/channel.ts';
import type { AlertNotice, CoverageGap, Group, Notice } from '../../alerts/notice.ts';
import { toldOfCase } from '../../alerts/outbox/told.ts';
import { inScope, takesNews } from '../../alerts/routing.ts';
import { personOf } from '../../base/text/match.ts';
import { eraseFromCase, eraseFromEvent, eraseFromLink } from '../../cases/erasure.ts';
import { FINDINGS_SHOWN } from '../../cases/members.ts';
import { caseSummary } from '../../cases/queries.ts';
import { type CaseChange, tagged } from '../../cases/summary.ts';
import type { Accounts } from '../../findings/company-accounts.ts';
import {
  type Eraser,
  eraseFromFinding,
  eraseFromProblem,
  otherAccounts,
  owns,
} from '../../findings/eraser.ts';
import type { FindingFilter } from '../../findings/filter.ts';
import { severityRank, type TaggedFinding } from '../../findings/finding.ts';
import type { StoredFinding } from '../../findings/row.ts';
import { iterateFindings } from '../../findings/search.ts';
import { eraseFromReport } from '../../reports/report/erasure.ts';
import { EVERYBODY, partOf } from '../../targets/actor.ts';
import type { Context } from '../context.ts';

import type { Undelivered } from './table.ts';

const NEWS: FindingFilter = { baseline: false, ignored: false };

interface Rewrite {
  context: Context;
  eraser: Eraser;
  message: Undelivered;
  /** The `seq` of each event that loses its note. */
  erasedNotes: Set<number>;
}

/**
 * What a message says without the erased; null if that is nothing. Everybody else's findings stay in it.
 * Call it while the erased findings are still stored.
 */
export function eraseFromNotice(rewrite: Rewrite): Notice | null {
  const { eraser, message } = rewrite;
  const { notice } = message;
  const others = (domains: string[]) => domains.filter((domain) => domain !== eraser.forgets);
  const otherGaps = (gaps: CoverageGap[]) =>
    gaps
      .filter(({ domains }) => domains.length === 0 || others(domains).length > 0)
      .map((gap) => ({ ...gap, domains: others(gap.domains) }));

  switch (notice.type) {
    case 'findings': {
      const findings = survivors(eraser, notice.findings);
      return findings.length > 0 ? { ...notice, findings } : null;
    }
    case 'alert':
      return eraseFromAlert(rewrite, notice);
    case 'baseline': {
      const domains = others(notice.domains);
      const worst = eraseFromGroups(rewrite, notice.worst, { baseline: true, ignored: false });
      const besides = notice.besides?.filter(
        ({ domain, label }) => domain !== eraser.forgets && eraser.redact(label) === label,
      );
      return domains.length > 0
        ? { ...notice, domains, besides, worst, unread: otherGaps(notice.unread) }
        : null;
    }
    case 'digest': {
      const { coverage, needAction, cases } = notice;
      if (coverage.domains.length === 1 && others(coverage.domains).length === 0) return null;
      const open = eraseFromGroups(rewrite, needAction.groups, {});
      return {
        ...notice,
        coverage: { ...coverage, domains: others(coverage.domains), gaps: otherGaps(coverage.gaps) },
        groups: eraseFromGroups(rewrite, notice.groups, {
          ...NEWS,
          severities: ['medium', 'high', 'critical'],
        }),
        needAction: { total: needAction.total - needAction.groups.length + open.length, groups: open },
        cases: {
          ...cases,
          inProgress: {
            ...cases.inProgress,
            shown: cases.inProgress.shown.flatMap((one) => eraseFromCase(eraser, one) ?? []),
          },
          closed: { ...cases.closed, shown: eraseFromChanges(rewrite, cases.closed.shown) },
        },
      };
    }
    case 'report': {
      const report = eraseFromReport(eraser, notice.report);
      return report && { ...notice, report };
    }
    case 'health':
      return { ...notice, problem: eraseFromProblem(eraser, notice.problem) };
    case 'health-summary': {
      const changes = notice.changes.map((one) => ({
        ...one,
        problem: eraseFromProblem(eraser, one.problem),
      }));
      return { ...notice, changes };
    }
    case 'case': {
      const [change] = eraseFromChanges(rewrite, [notice]);
      return change ? { ...notice, ...change } : null;
    }
    case 'updates': {
      const changes = eraseFromChanges(rewrite, notice.changes);
      return changes.length > 0 ? { ...notice, changes } : null;
    }
    case 'acknowledged':
    case 'resolved':
    case 'test':
      return notice;
  }
}

function eraseFromChanges({ eraser, erasedNotes }: Rewrite, changes: CaseChange[]): CaseChange[] {
  return changes.flatMap((change) => {
    const rest = eraseFromCase(eraser, change.case);
    return rest ? { case: rest, event: eraseFromEvent(eraser, change.event, erasedNotes) } : [];
  });
}

function eraseFromAlert(rewrite: Rewrite, alert: AlertNotice): AlertNotice | null {
  const groups = eraseFromGroups(rewrite, alert.groups, NEWS).sort(worstFirst);
  if (groups.length > 0) return { ...alert, groups };
  if (alert.omitted.groups === 0) return null;

  // Every group on show was erased, so those that were only counted move up.
  const members = new Map<number | undefined, TaggedFinding[]>();
  const counted = survivors(
    rewrite.eraser,
    lastArrivals(rewrite, NEWS, alert.omitted.findings + sizeOf(alert.groups)),
  );
  for (const finding of counted) {
    const group = members.get(finding.caseId) ?? [];
    group.push(finding);
    members.set(finding.caseId, group);
  }
  const rest = [...members.values()].flatMap((findings) => groupOf(findings) ?? []).sort(worstFirst);
  const shown = rest.splice(0, alert.groups.length).flatMap((group) => withCase(rewrite, group));
  const omitted = { groups: rest.length, findings: sizeOf(rest) };
  return shown.length > 0 ? { ...alert, groups: shown, omitted } : null;
}

function withCase(rewrite: Rewrite, group: Omit<Group, 'case'>): Group[] {
  const { context, eraser } = rewrite;
  const summary = caseSummary(
    context,
    channelOf(rewrite)?.routing ?? EVERYBODY,
    group.findings[0]?.caseId ?? 0,
  );
  const rest = summary && eraseFromCase(eraser, summary);
  return rest ? [{ ...group, case: rest }] : [];
}

function channelOf({ context, message }: Rewrite): Channel | undefined {
  return context.channels.find(({ name }) => name === message.channel);
}

/** @param filter what the members of these groups have in common */
function eraseFromGroups(rewrite: Rewrite, groups: Group[], filter: FindingFilter): Group[] {
  const { eraser, erasedNotes } = rewrite;
  return groups.flatMap((before) => {
    const { update, count, subjects } = before;
    const summary = eraseFromCase(eraser, before.case);
    if (!summary) return [];
    const group: Group = {
      ...before,
      findings: survivors(eraser, before.findings),
      accounts: before.accounts && eraseFromAccounts(eraser, before.accounts),
      link: eraseFromLink(eraser, before.link),
      case: summary,
      update: update && {
        ...update,
        notes: update.notes?.map((one) => eraseFromEvent(eraser, one, erasedNotes)),
      },
    };
    const shown = group.findings;
    if (shown.length === before.findings.length) return [group];

    const all =
      count > before.findings.length ? lastArrivals(rewrite, { ...filter, caseId: summary.id }, count) : [];
    const hidden = survivors(eraser, all).filter(({ id }) => !shown.some((finding) => finding.id === id));
    const left = groupOf([...shown, ...hidden]);
    if (!left) return [];
    const newSubjects = Math.max(0, group.newSubjects - ((subjects ?? 0) - (left.subjects ?? 0)));
    const link = group.link?.replace(/[^/]+$/, left.findings[0]?.id ?? '');
    return [{ ...group, ...left, newSubjects, link }];
  });
}

function eraseFromAccounts(eraser: Eraser, accounts: Accounts): Accounts {
  const shown = otherAccounts(eraser, accounts.shown);
  return { ...accounts, shown, total: accounts.total - accounts.shown.length + shown.length };
}

/** A message names only some of its findings. All of them are the last to have arrived before it was made. */
function lastArrivals(rewrite: Rewrite, filter: FindingFilter, count: number): TaggedFinding[] {
  const { db, settings } = rewrite.context;
  const found: TaggedFinding[] = [];
  for (const finding of iterateFindings(db, { ...filter, until: rewrite.message.createdAt + 1 })) {
    if (couldHold(rewrite, finding) && found.push(tagged(settings, finding)) === count) break;
  }
  return found;
}

function couldHold(rewrite: Rewrite, finding: StoredFinding): boolean {
  const { notice } = rewrite.message;
  const channel = channelOf(rewrite);
  if (!channel) return true;
  if (!inScope(channel.routing, finding.domain) && partOf(channel.routing, finding.organisation))
    return false;
  if (notice.type !== 'alert' || takesNews(channel.routing, finding)) return true;
  const isOverdue = notice.groups.some(({ update }) => update?.is === 'overdue');
  return isOverdue && toldOfCase(rewrite.context.db, channel.name, finding.caseId) !== undefined;
}

function survivors(eraser: Eraser, findings: TaggedFinding[]): TaggedFinding[] {
  return findings
    .filter((finding) => !owns(eraser, finding))
    .map((finding) => eraseFromFinding(eraser, finding));
}

function groupOf(members: TaggedFinding[]): Omit<Group, 'case'> | null {
  const findings = members.toSorted(worstFirst).slice(0, FINDINGS_SHOWN);
  if (!findings[0]) return null;
  const { kind, domain, severity } = findings[0];
  const subjects = new Set(members.map(({ subject }) => personOf(subject))).size;
  return { kind, domain, severity, count: members.length, subjects, newSubjects: 0, findings };
}

function worstFirst(a: Pick<Group, 'severity'>, b: Pick<Group, 'severity'>): number {
  return severityRank(b.severity) - severityRank(a.severity);
}

function sizeOf(groups: { count: number }[]): number {
  return groups.reduce((sum, { count }) => sum + count, 0);
}
