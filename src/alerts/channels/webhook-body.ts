import { inertJson } from '../../base/text/inert-text.ts';
import { isoOrNull, isoSeconds } from '../../base/time.ts';
import { caseName } from '../../cases/case.ts';
import { publicCase, publicEvent } from '../../cases/public-case.ts';
import { publicFinding } from '../../findings/public-finding.ts';
import { publicGap } from '../../health/coverage/public-gap.ts';
import { isCovered } from '../../health/coverage/wording.ts';
import { digestVerdict, newCount } from '../../reports/digest/content.ts';
import { publicReport } from '../../reports/report/formats/json.ts';
import { sampleFinding, TEST_EXPLANATION } from '../cards/sample.ts';
import type { BaselineNotice, CoverageGap, DigestNotice, Group, HealthNotice } from '../notice.ts';
import type { Message } from './channel.ts';

// These bodies are permanent. Fields are named one by one, so that a change to a notice cannot alter them.

const LONGEST_VALUE = 2048;

/** Null for a notice that machines do not get. */
export function webhookBody(message: Message): string | null {
  const data = dataOf(message);
  if (!data) return null;
  return inertJson(clipped({ type: message.notice.type, timestamp: isoSeconds(message.createdAt), data }));
}

function dataOf({ notice, createdAt }: Message): object | null {
  switch (notice.type) {
    case 'findings':
      return { findings: notice.findings.map(publicFinding) };
    case 'case':
      return { case: publicCase(notice.case), event: publicEvent(notice.event) };
    case 'baseline':
      return baselineData(notice);
    case 'digest':
      return digestData(notice);
    case 'report':
      return publicReport(notice.report);
    case 'health':
      return healthData(notice);
    case 'test':
      // Not under `findings`, where a receiver that ignores `type` would take it for real.
      return { message: TEST_EXPLANATION, sample: publicFinding(sampleFinding(createdAt)) };
    case 'alert':
    case 'updates':
    case 'acknowledged':
    case 'health-summary':
    case 'resolved':
      return null;
  }
}

function baselineData({ domains, counts, worst, unread }: BaselineNotice) {
  return { domains, counts, worst: worst.map(groupData), gaps: unread.map(gapData) };
}

function digestData(digest: DigestNotice) {
  const { coverage, counts, counted, needAction, cases, operations } = digest;
  return {
    summary: digestVerdict(digest),
    from: isoSeconds(digest.from),
    to: isoSeconds(digest.to),
    coverage: {
      ok: isCovered(coverage),
      domains: coverage.domains,
      checkedAt: isoOrNull(coverage.checkedAt),
      gaps: coverage.gaps.map(gapData),
      outsidePlan: coverage.off,
      recentGaps: coverage.recent?.map(publicGap),
    },
    needAction: { total: needAction.total, groups: needAction.groups.map(groupData) },
    new: {
      counts: { critical: counts.critical, high: counts.high, medium: counts.medium, low: counts.low },
      groups: digest.groups.map(groupData),
      omitted: { groups: digest.omitted.groups, findings: digest.omitted.findings },
      repeats: counted.repeats,
    },
    ignored: counted.ignored,
    history: { added: counted.history, open: digest.openHistory },
    trend: digest.trend.map(({ day, count }) => ({ day, count })),
    operations: operations
      ? {
          credits: operations.credits.map(({ quota, remaining, size }) => ({ quota, remaining, size })),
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

function healthData({ state, problem: { key, title, detail, advice, since, domains } }: HealthNotice) {
  return { state, key, title, detail: detail ?? null, advice, since: isoSeconds(since), domains };
}

function groupData(group: Group) {
  const { kind, domain, severity, count, subjects, newSubjects, link, findings } = group;
  return {
    key: caseName(group.case.id),
    kind,
    domain,
    severity,
    count,
    subjects,
    newSubjects,
    link: link ?? null,
    findings: findings.map(publicFinding),
  };
}

function gapData({ source, domains, reason, checkedAt }: CoverageGap) {
  return { source, domains, reason, checkedAt: isoOrNull(checkedAt) };
}

/** One outsized value must not get a hundred findings refused by the receiver's limit on size. */
function clipped(value: unknown): unknown {
  if (typeof value === 'string' && value.length > LONGEST_VALUE) {
    return `${value.slice(0, LONGEST_VALUE - 1).replace(/\p{Cs}$/u, '')}…`;
  }
  if (Array.isArray(value)) return value.map(clipped);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, clipped(inner)]));
}
