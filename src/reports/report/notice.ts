import type { Content } from '../../alerts/cards/model.ts';
import { type NoticeType, PRIORITY } from '../../alerts/notice.ts';
import { dotted, shown } from '../../base/text/phrases.ts';
import { eraseFromReport } from './erasure.ts';
import { REPORT_FORMATS } from './formats/formats.ts';
import { publicReport } from './formats/json.ts';
import { fileNameOf, periodName, subjectOf } from './formats/phrases.ts';
import { exposedNowSentence, verdictOf } from './formats/verdict.ts';
import type { Report, ReportCase } from './report.ts';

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
  const label = dotted(
    `Report for ${periodName(report.period, report.timezone)}`,
    shown(subjectOf(report), 80),
  );
  const lines = [exposedNowSentence(report), ...sentences].filter((line) => line !== false);
  return {
    subject: `${label}: ${headline}`,
    banner: { tone, label, title: headline },
    blocks: lines.length > 0 ? [{ type: 'list', lines }] : [],
  };
}

async function reportFile(report: Report) {
  const render = await REPORT_FORMATS.html();
  return {
    filename: `${fileNameOf(report)}.html`,
    contentType: 'text/html; charset=utf-8',
    content: Buffer.from([...render(report)].join('')),
  };
}
