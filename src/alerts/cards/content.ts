import { baselineContent } from '../../polling/baseline/content.ts';
import { digestContent } from '../../reports/digest/content.ts';
import { reportContent } from '../../reports/report/formats/summary.ts';
import type { Notice } from '../notice.ts';
import { alertContent } from './alert.ts';
import { updatesContent } from './cases.ts';
import { healthContent, healthSummaryContent } from './health.ts';
import type { Content } from './model.ts';
import { testContent } from './sample.ts';

const NOT_FOR_PEOPLE = ['findings', 'case', 'acknowledged', 'resolved'] as const;

export type PeopleNotice = Exclude<Notice, { type: (typeof NOT_FOR_PEOPLE)[number] }>;

export function isForPeople(notice: Notice): notice is PeopleNotice {
  return !NOT_FOR_PEOPLE.some((type) => type === notice.type);
}

/** Ages such as "3 days ago" count from `createdAt`, not from now, so that a retry says the same. */
export function contentOf(notice: PeopleNotice, createdAt: number): Content {
  switch (notice.type) {
    case 'alert':
      return alertContent(notice, createdAt);
    case 'updates':
      return updatesContent(notice);
    case 'baseline':
      return baselineContent(notice, createdAt);
    case 'digest':
      return digestContent(notice, createdAt);
    case 'report':
      return reportContent(notice);
    case 'health':
      return healthContent(notice, createdAt);
    case 'health-summary':
      return healthSummaryContent(notice, createdAt);
    case 'test':
      return testContent(createdAt);
  }
}
