import type { Block, Content } from '../../../alerts/cards/model.ts';
import type { ReportNotice } from '../../../alerts/notice.ts';
import { dotted, facts, shown } from '../../../base/text/phrases.ts';
import { count } from '../../../base/text/wording.ts';
import { SEVERITIES } from '../../../findings/finding.ts';
import type { Minutes } from '../report.ts';
import { hasCases, verdictOf } from './verdict.ts';
import { minutesPhrase, periodName, subjectOf } from './wording.ts';

/** What chat is told of a report, and what a mail says beside the file. */
export function reportContent({ report }: ReportNotice): Content {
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
