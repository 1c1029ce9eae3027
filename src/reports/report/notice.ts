import type { Block, Content } from '../../alerts/cards/model.ts';
import type { NoticeType } from '../../alerts/notice.ts';
import { PRIORITY } from '../../alerts/notice.ts';
import { dotted, facts, shown } from '../../base/text/phrases.ts';
import { count } from '../../base/text/wording.ts';
import { SEVERITIES } from '../../findings/finding.ts';
import { eraseFromReport } from './erasure.ts';
import { REPORT_FORMATS } from './formats/formats.ts';
import { publicReport } from './formats/json.ts';
import { fileNameOf, minutesPhrase, periodName, subjectOf } from './formats/phrases.ts';
import { hasCases, verdictOf } from './formats/verdict.ts';
import type { Minutes, Report, ReportCase } from './report.ts';

/** One calendar month. */
export interface ReportNotice {
  type: 'report';
  report: Report<ReportCase[]>;
}

declare module '../../alerts/notice.ts' {
  interface Notices {
    report: ReportNotice;
  }
}

export const reportNotice: NoticeType<ReportNotice> = {
  priority: () => PRIORITY.last,
  domains: ({ report }) => report.domains,
  organisations: ({ report: { organisation, organisations } }) =>
    (organisation ? [organisation] : organisations).map(({ key }) => key),
  content: reportContent,
  attachment: ({ report }) => reportFile(report),
  json: ({ report }) => publicReport(report),
  erase(notice, { eraser }) {
    const report = eraseFromReport(eraser, notice.report);
    return report && { ...notice, report };
  },
};

/** What chat is told of a report, and what a mail says beside the file. */
function reportContent({ report }: ReportNotice): Content {
  const { tone, headline, sentences } = verdictOf(report);
  const { period, timezone, bySeverity, repeatedAccounts, coverage, cases } = report;
  const label = dotted(`Report for ${periodName(period, timezone)}`, shown(subjectOf(report), 80));
  const tallies = SEVERITIES.toReversed().map((tone) => ({
    tone,
    label: tone,
    amount: bySeverity[tone].opened,
  }));
  const figures = facts({
    'Time to acknowledge': timesPhrase(report.minutesToAcknowledge),
    'Time to resolve': timesPhrase(report.minutesToResolve),
    'Exposed more than once': repeatedAccounts.total > 0 && count(repeatedAccounts.total, 'account'),
    Coverage: coverage.percentOfRecorded === null ? 'not recorded' : `${coverage.percent}%`,
    'Time zone': timezone,
  });
  const blocks: (Block | false)[] = [
    sentences.length > 0 && { type: 'text', text: sentences.join(' ') },
    hasCases(report) && { type: 'heading', text: `Opened: ${count(cases.opened, 'case')}` },
    hasCases(report) && { type: 'tallies', tallies },
    { type: 'facts', facts: figures },
  ];
  return {
    subject: `${label}: ${headline}`,
    banner: { tone, label, title: headline },
    blocks: blocks.filter((block) => block !== false),
  };
}

function timesPhrase({ median, p90 }: Minutes): string | false {
  return (
    median !== null &&
    p90 !== null &&
    `median ${minutesPhrase(median)}, nine in ten within ${minutesPhrase(p90)}`
  );
}

async function reportFile(report: Report) {
  const render = await REPORT_FORMATS.html();
  return {
    filename: `${fileNameOf(report)}.html`,
    contentType: 'text/html; charset=utf-8',
    content: Buffer.from([...render(report)].join('')),
  };
}
