import { publicEntry } from '../../alerts/case-entry.ts';
import { type NoticeErasure, type NoticeType, PRIORITY } from '../../alerts/notice.ts';
import { eraseFromEntries, NEWS } from '../../alerts/notices/erase-entries.ts';
import { isoOrNull, isoSeconds } from '../../base/time.ts';
import type { CaseSummary } from '../../cases/case.ts';
import { eraseFromCase, eraseFromChanges } from '../../cases/erasure.ts';
import { publicGap } from '../../health/coverage/recent.ts';
import { isCovered } from '../../health/coverage/wording.ts';
import { eraseFromGaps, publicCoverageGap } from '../../polling/gaps.ts';
import { asCredits } from '../../vendor/quotas/credits.ts';
import type { DigestNotice } from './compose.ts';
import { digestContent, digestVerdict, newCount } from './content.ts';

declare module '../../alerts/notice.ts' {
  interface Notices {
    digest: DigestNotice;
  }
}

export const digestNotice: NoticeType<DigestNotice> = {
  priority: () => PRIORITY.summary,
  domains: ({ coverage }) => coverage.domains,
  content: digestContent,
  json: publicDigest,
  erase: eraseFromDigest,
};

function publicDigest(digest: DigestNotice) {
  const { coverage, counts, counted, needAction, cases, operations } = digest;
  return {
    summary: digestVerdict(digest),
    from: isoSeconds(digest.from),
    to: isoSeconds(digest.to),
    coverage: {
      ok: isCovered(coverage),
      domains: coverage.domains,
      checkedAt: isoOrNull(coverage.checkedAt),
      gaps: coverage.gaps.map(publicCoverageGap),
      outsidePlan: coverage.off,
      recentGaps: coverage.recent?.map(publicGap),
    },
    needAction: { total: needAction.total, groups: needAction.groups.map(publicEntry) },
    new: {
      counts: { critical: counts.critical, high: counts.high, medium: counts.medium, low: counts.low },
      groups: digest.groups.map(publicEntry),
      omitted: { groups: digest.omitted.groups, findings: digest.omitted.findings },
      repeats: counted.repeats,
    },
    accountsExposed: digest.work?.exposed,
    ignored: counted.ignored,
    history: { added: counted.history, open: digest.openHistory },
    trend: digest.trend.map(({ day, count }) => ({ day, count })),
    operations: operations
      ? {
          credits: operations.credits.map(asCredits),
          undelivered: operations.undelivered,
        }
      : null,
    cases: {
      toDo: needAction.total,
      inProgress: cases.inProgress.total,
      new: newCount(digest),
      closed: cases.closed.total,
    },
  };
}

function eraseFromDigest(digest: DigestNotice, erasure: NoticeErasure): DigestNotice | null {
  const { eraser } = erasure;
  const { coverage, needAction, cases } = digest;
  const domains = coverage.domains.filter((domain) => domain !== eraser.forgets);
  if (domains.length === 0 && coverage.domains.length > 0) return null;
  const others = (some: CaseSummary[] = []) => some.flatMap((one) => eraseFromCase(eraser, one) ?? []);
  const toDo = eraseFromEntries(erasure, needAction.groups, {});
  return {
    ...digest,
    coverage: { ...coverage, domains, gaps: eraseFromGaps(eraser, coverage.gaps) },
    groups: eraseFromEntries(erasure, digest.groups, { ...NEWS, severities: ['medium', 'high', 'critical'] }),
    needAction: { total: needAction.total - needAction.groups.length + toDo.length, groups: toDo },
    cases: {
      ...cases,
      inProgress: {
        ...cases.inProgress,
        shown: others(cases.inProgress.shown),
      },
      backlog: others(cases.backlog),
      overdue: others(cases.overdue),
      stalled: others(cases.stalled),
      closed: { ...cases.closed, shown: eraseFromChanges(erasure, cases.closed.shown) },
    },
  };
}
