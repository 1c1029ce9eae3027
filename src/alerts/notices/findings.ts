import { publicFinding } from '../../cases/public.ts';
import type { Status, TaggedFinding } from '../../findings/finding.ts';
import { alertPriority, type NoticeType } from '../notice.ts';
import { otherFindings } from './erase-entries.ts';

/** New findings, for machines: at most 100. */
export interface FindingsNotice {
  type: 'findings';
  /** Each with its status when the message was made, except in messages of schema 10. */
  findings: (TaggedFinding & { status?: Status })[];
}

declare module '../notice.ts' {
  interface Notices {
    findings: FindingsNotice;
  }
}

export const findingsNotice: NoticeType<FindingsNotice> = {
  priority: ({ findings }) => Math.max(...findings.map(({ severity }) => alertPriority(severity))),
  domains: ({ findings }) => findings.map(({ domain }) => domain),
  organisations: ({ findings }) => findings.map(({ organisation = '' }) => organisation),
  json: ({ findings }) => ({ findings: findings.map(publicFinding) }),
  erase(notice, { eraser }) {
    const findings = otherFindings(eraser, notice.findings);
    return findings.length > 0 ? { ...notice, findings } : null;
  },
};
