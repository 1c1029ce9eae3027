import { html } from 'hono/html';
import type { AccountCounts } from '../../../../accounts/account.ts';
import { exposedLoginsPhrase } from '../../../../accounts/listed.ts';
import { date, fullMoment } from '../../../../base/text/dates.ts';
import { inert, refangOwn } from '../../../../base/text/inert-text.ts';
import { dotted, shown } from '../../../../base/text/phrases.ts';
import { count, number } from '../../../../base/text/wording.ts';
import { utcDay } from '../../../../base/time.ts';
import { SEVERITIES } from '../../../../findings/finding.ts';
import type { Report } from '../../report.ts';
import { minutesPhrase } from '../phrases.ts';
import { hasExposure } from '../verdict.ts';
import { type Markup, note, section, table } from './parts.ts';

export function exposureSection({ exposure }: Report): Markup | false {
  if (!exposure || !hasExposure(exposure)) return false;
  const { atStart, atEnd, moves, minutesToChange } = exposure;
  const { changed, gone, done, dismissed, removed } = moves.ended;
  const { count: changes, median, p90 } = minutesToChange;
  const worstFirst = SEVERITIES.toReversed();
  const row = (label: string, counts: AccountCounts | null) => [
    label,
    ...[...worstFirst.map((severity) => counts?.bySeverity[severity]), counts?.total].map((amount) =>
      amount === undefined ? '–' : number(amount),
    ),
  ];
  const moved = [moves.exposed, changed, gone, done, dismissed].map(number);
  const speed =
    median === null || p90 === null
      ? 'No change of password after an alert was verified in the period.'
      : `From an alert to a verified change of password: median ${minutesPhrase(median)}, ` +
        `nine in ten within ${minutesPhrase(p90)}, of ${count(changes, 'change')}.`;
  return section(
    'Exposed accounts',
    table(
      ['Exposed', 'Critical', 'High', 'Medium', 'Low', 'All'],
      [row('At the start', atStart), row('At the end', atEnd)],
      1,
    ),
    note(atStart === null && 'Exposure was not yet recorded at the start of the period.'),
    table(
      ['Accounts', 'Newly exposed', 'Password changed', 'Gone', 'Resolved by a person', 'Dismissed'],
      [['In the period', ...moved]],
      1,
    ),
    note(removed > 0 && `${count(removed, 'account was', 'accounts were')} erased, or merged with another.`),
    html`<p>${speed}</p>`,
  );
}

export function exposedNowSection({ exposure, organisations, domains, timezone }: Report): Markup | false {
  if (!exposure || exposure.now.total === 0) return false;
  const { at, total, listed } = exposure.now;
  const names = new Map(organisations.map(({ key, name }) => [key, inert(name, 80)]));
  const withDetail = (text: string, detail?: string) =>
    html`${refangOwn(text, domains)}${detail && html`<div class="soft">${detail}</div>`}`;
  const rows = listed.map((one) => [
    html`<span class="badge ${one.severity}">${one.severity}</span>`,
    withDetail(shown(one.account), names.get(one.organisation)),
    withDetail(
      exposedLoginsPhrase(one),
      dotted(`leaked ${date(utcDay(one.lastLeakedAt))}`, one.isUnchanged && 'password unchanged since'),
    ),
  ]);
  return section(
    'Exposed now',
    note(
      `As of ${fullMoment(at, timezone)}, the worst first. Unlike the rest of this report, this list changes.`,
    ),
    rows.length > 0 && table(['Severity', 'Account', 'Logins'], rows),
    note(
      total > rows.length &&
        `${count(total - rows.length, 'more account is', 'more accounts are')} not listed. Whoever runs leakbell can list them all.`,
    ),
  );
}
