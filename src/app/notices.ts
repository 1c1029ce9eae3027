import type { NoticeTypes } from '../alerts/notice.ts';
import { alertNotice } from '../alerts/notices/alert.ts';
import { caseNotice, threadNotice, updatesNotice } from '../alerts/notices/changes.ts';
import { findingsNotice } from '../alerts/notices/findings.ts';
import { incidentNotice } from '../alerts/notices/incident.ts';
import { testNotice } from '../alerts/notices/test.ts';
import { healthNotice, healthSummaryNotice } from '../health/notice.ts';
import { baselineNotice } from '../polling/baseline/notice.ts';
import { digestNotice } from '../reports/digest/notice.ts';
import { reportNotice } from '../reports/report/notice.ts';
import { tellNotice } from '../tell/notice.ts';

/** The compiler holds this to the notices that the subjects declare. */
export const NOTICE_TYPES: NoticeTypes = {
  alert: alertNotice,
  findings: findingsNotice,
  case: caseNotice,
  updates: updatesNotice,
  thread: threadNotice,
  acknowledged: incidentNotice,
  resolved: incidentNotice,
  test: testNotice,
  tell: tellNotice,
  baseline: baselineNotice,
  health: healthNotice,
  'health-summary': healthSummaryNotice,
  digest: digestNotice,
  report: reportNotice,
};
