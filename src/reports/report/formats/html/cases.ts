import { html } from 'hono/html';
import { eventWord } from '../../../../alerts/cards/cases.ts';
import { fullMoment } from '../../../../base/text/dates.ts';
import { inert } from '../../../../base/text/inert-text.ts';
import { dotted, shown } from '../../../../base/text/phrases.ts';
import { capitalised, count, number } from '../../../../base/text/wording.ts';
import { caseName } from '../../../../cases/case.ts';
import { LEAKBELL } from '../../../../cases/event.ts';
import type { LoggedEvent } from '../../../../cases/log.ts';
import { SEVERITIES } from '../../../../findings/finding.ts';
import { KINDS, traitsOf } from '../../../../findings/kinds/kinds.ts';
import type { CaseCounts, Figures, Minutes, Report, ReportCase } from '../../report.ts';
import { minutesPhrase, periodName } from '../phrases.ts';
import { hasCases, hasPrevious } from '../verdict.ts';
import { trendChart } from './charts.ts';
import { beside, type Cell, type Markup, note, section, table } from './parts.ts';

const COUNT_HEADERS = ['Opened', 'Closed', 'Still open'];
const STATUS_WORDS = {
  open: 'Still waiting',
  acknowledged: 'In progress',
  resolved: 'Resolved',
  dismissed: 'Dismissed',
};
/** Any other type of event is a word that can be shown as it is. */
const EVENT_WORDS: Record<string, string> = {
  opened: 'Found',
  alerted: 'Alert delivered',
  contained: capitalised(eventWord('contained')),
  noted: 'Note added',
  overdue: 'Deadline passed',
  removed: 'Erased, or past its retention',
};

export function countsSection(report: Report): Markup | false {
  if (!hasCases(report)) return false;
  const { cases, previous, timezone } = report;
  const isCompared = hasPrevious(report);
  function row(label: Cell, countsOf: (figures: Figures) => CaseCounts): Cell[] {
    const figures = (['opened', 'closed', 'open'] as const).map((name) =>
      beside(number(countsOf(report)[name]), isCompared ? number(countsOf(previous)[name]) : null),
    );
    return [label, ...figures];
  }
  const bySeverity = SEVERITIES.toReversed().map((severity) =>
    row(html`<span class="badge ${severity}">${severity}</span>`, ({ bySeverity }) => bySeverity[severity]),
  );
  const byKind = KINDS.filter((kind) =>
    [report, previous].some(({ byKind }) => hasCases({ cases: byKind[kind] })),
  ).map((kind) => row(traitsOf(kind).label, ({ byKind }) => byKind[kind]));
  const remarks = [
    isCompared && `In brackets: ${periodName(previous.period, timezone)}.`,
    isCompared && previous.reachesPastRetention && 'That reaches past retention.',
    cases.reopened > 0 && `${count(cases.reopened, 'case was', 'cases were')} reopened.`,
    cases.removed > 0 &&
      `Of those still open, ${number(cases.removed)} had been erased or had passed retention.`,
  ];
  return section(
    'New cases',
    cases.opened > 0 && trendChart(report.trend),
    html`<div class="pair">${table(['By severity', ...COUNT_HEADERS], [...bySeverity, row('All', ({ cases }) => cases)], 1)}${table(['By kind', ...COUNT_HEADERS], byKind, 1)}</div>`,
    note(remarks.filter(Boolean).join(' ') || false),
  );
}

export function responseSection(report: Report): Markup | false {
  if (!hasCases(report)) return false;
  const { previous, deadlines } = report;
  const time = (minutes: number | null) => (minutes === null ? '–' : minutesPhrase(minutes));
  function row(label: string, now: Minutes, before: Minutes): Cell[] {
    const compared = (name: 'median' | 'p90') =>
      beside(time(now[name]), hasPrevious(report) && before.count > 0 ? time(before[name]) : null);
    return [
      label,
      number(now.count),
      compared('median'),
      compared('p90'),
      number(now.waiting),
      time(now.longestWait),
    ];
  }
  const metOf = ({ met, missed }: Figures['deadlines']) =>
    met + missed > 0 ? `${number(met)} of ${number(met + missed)}` : null;
  const running = deadlines.running > 0 && ` Still running at the end: ${number(deadlines.running)}.`;
  const met = metOf(deadlines);
  return section(
    'How fast cases were answered',
    table(
      ['Time', 'Cases', 'Median', 'Nine in ten within', 'Still waiting', 'Longest wait'],
      [
        row('To acknowledge', report.minutesToAcknowledge, previous.minutesToAcknowledge),
        row('To resolve', report.minutesToResolve, previous.minutesToResolve),
      ],
      1,
    ),
    html`<p>${met ? html`Deadlines met: ${beside(met, hasPrevious(report) ? metOf(previous.deadlines) : null)}.` : 'No deadline fell in the period.'}${running}</p>`,
  );
}

/** In pieces, since there may be very many. */
export function* caseSection(report: Report, isServed: boolean): Generator<Markup | string> {
  const { total, listed } = report.criticalAndHigh;
  if (total === 0) return;
  yield '<section><h2>Critical and high cases</h2>';
  let left = total;
  for (const one of listed) {
    left -= 1;
    yield caseArticle(one, report, isServed);
  }
  const more = `${count(left, 'more case is', 'more cases are')} not listed. Whoever runs leakbell can make the whole report.`;
  yield html`${note(left > 0 && more)}</section>\n`;
}

function caseArticle(one: ReportCase, { organisation, timezone }: Report, isServed: boolean): Markup {
  const { severity, title, events } = one;
  const owner = events.at(-1)?.owner;
  const standing = dotted(
    !organisation && inert(one.organisation),
    STATUS_WORDS[one.status],
    owner && `owner ${inert(owner)}`,
    one.missedDeadline && 'deadline missed',
  );
  const name = title === null ? `${traitsOf(one.kind).label}, details no longer stored` : shown(title, 160);
  const id = caseName(one.id);
  const reference = isServed && title !== null ? html`<a href="cases/${id}">${id}</a>` : id;
  const lines = events.map(
    (event) =>
      html`<li><time>${fullMoment(event.at, timezone)}</time><span>${eventPhrase(event)}</span></li>`,
  );
  return html`<article class="case ${severity}"><h3><span class="badge">${severity}</span> ${reference} · ${name}</h3>
<p class="soft">${standing}</p><ol>${lines}</ol></article>\n`;
}

function eventPhrase({ type, actor, owner, note }: LoggedEvent): string {
  return [
    EVENT_WORDS[type] ?? capitalised(type),
    type === 'assigned' && owner && ` to ${inert(owner)}`,
    actor !== LEAKBELL && ` by ${inert(actor)}`,
    note && `: ${shown(note, 300)}`,
  ]
    .filter(Boolean)
    .join('');
}

export function repeatsSection({ repeatedAccounts: { total, listed } }: Report): Markup | false {
  const rows = listed.map(({ account, domain, cases }) => [shown(account), inert(domain), number(cases)]);
  return (
    total > 0 &&
    section(
      'Accounts exposed more than once',
      table(['Account', 'Domain', 'Cases'], rows, 2),
      note(total > listed.length && `These are the ${listed.length} in the most cases, of ${number(total)}.`),
    )
  );
}

export function historySection({ history, ignored }: Report): Markup | false {
  const hasHistory = hasCases({ cases: history });
  const figures = [history.opened, history.closed, history.open, history.openCriticalOrHigh].map(number);
  const headers = ['Cases', 'Found in the period', 'Closed', 'Still open', 'Of those, critical or high'];
  return (
    (hasHistory || ignored > 0) &&
    section(
      'Apart from what was new',
      hasHistory && table(headers, [['History, from before the watching began', ...figures]], 1),
      ignored > 0 && html`<p>Ignore rules dismissed ${count(ignored, 'case')}.</p>`,
    )
  );
}

export function organisationsSection({ organisations }: Report): Markup | false {
  const rows = organisations.map(({ name, opened, closed, open, exposed = null, coveragePercent }) => [
    inert(name, 80),
    ...[opened, closed, open].map(number),
    exposed === null ? '–' : number(exposed),
    `${coveragePercent}%`,
  ]);
  return (
    rows.length > 0 &&
    section(
      'By organisation',
      table(['Organisation', ...COUNT_HEADERS, 'Accounts exposed', 'Coverage'], rows, 1),
    )
  );
}
