import type { CaseDetails } from '../../accounts/of-case.ts';
import { duePhrase, morePhrase } from '../../alerts/cards/cases.ts';
import { inert } from '../../base/text/inert-text.ts';
import { dotted, facts, shown, shownList } from '../../base/text/phrases.ts';
import { number } from '../../base/text/wording.ts';
import { isoOrNull, isoSeconds, utcDay } from '../../base/time.ts';
import type { CaseSummary } from '../../cases/case.ts';
import { caseName, isOverdue } from '../../cases/case.ts';
import { publicCase } from '../../cases/public-case.ts';
import { standingPhrase } from '../../directories/containment/wording.ts';
import { MOST_ACCOUNTS } from '../../findings/company-accounts.ts';
import { NOT_READ } from '../../findings/machine.ts';
import { formatsOf } from '../listing/formats.ts';
import { formatFacts, formatSteps, formatTable } from '../table.ts';

export const caseFormats = (now: () => number) =>
  formatsOf<CaseSummary>({
    json: publicCase,
    csv: {
      id: ({ id }) => caseName(id),
      organisation: ({ organisation }) => organisation,
      kind: ({ kind }) => kind,
      title: ({ title }) => title,
      severity: ({ severity }) => severity,
      reasons: ({ reasons }) => reasons.join(' | '),
      status: ({ status }) => status,
      owner: ({ owner }) => owner ?? '',
      history: ({ history }) => String(history),
      count: ({ count }) => String(count),
      version: ({ version }) => String(version),
      link: ({ link }) => link ?? '',
      openedAt: ({ openedAt }) => isoSeconds(openedAt),
      dueAt: ({ dueAt }) => isoOrNull(dueAt) ?? '',
      acknowledgedAt: ({ acknowledgedAt }) => isoOrNull(acknowledgedAt) ?? '',
      closedAt: ({ closedAt }) => isoOrNull(closedAt) ?? '',
    },
    table: {
      ID: ({ id }) => caseName(id),
      OPENED: ({ openedAt }) => utcDay(openedAt),
      SEVERITY: ({ severity }) => severity,
      STATUS: (one) => (isOverdue(one, now()) ? 'overdue' : one.status),
      OWNER: ({ owner }) => inert(owner ?? '', 40),
      ORGANISATION: ({ organisation }) => organisation,
      FINDINGS: ({ count }) => number(count),
      TITLE: ({ title, history }) => dotted(shown(title, 80), history && 'history'),
    },
  });

/** One case in full, as paragraphs. */
export function describeCase(details: CaseDetails, now: number): (string | false)[] {
  const { id, severity, title, status, owner, history, dueAt, accounts, machine, events } = details;
  const name = caseName(id);
  const lines = facts({
    Status: dotted(status, duePhrase(details, now)),
    Owner: inert(owner ?? 'nobody'),
    Organisation: dotted(...new Set([details.organisation, ...details.domains])),
    Opened: dotted(isoSeconds(details.openedAt), history && 'history, stored without an alert'),
    Due: isoOrNull(dueAt),
    Why: shown(details.reasons.join(' · '), 1000),
    Findings: `${number(details.count)}: leakbell findings --case ${name}`,
    'Rest of the machine': machine && machine !== 'read' && NOT_READ[machine],
    Page: details.link,
  });
  const accountRows = accounts
    .slice(0, machine ? undefined : MOST_ACCOUNTS)
    .map((account) => [shown(account.username), shownList(account.hosts, 20), standingPhrase(account)]);
  const headers = [
    'account',
    'company hosts',
    ...(accountRows.some(([, , known]) => known) ? ['directory'] : []),
  ];
  const hidden = accounts.length - accountRows.length;
  return [
    dotted(name, severity.toUpperCase(), shown(title, 200)),
    formatFacts(lines),
    accountRows.length > 0 && formatTable(headers, accountRows),
    hidden > 0 && `${morePhrase(hidden)} --json lists them all.`,
    details.lead !== undefined && formatSteps(details.lead),
    formatTable(
      ['when', 'who', 'event', 'note'],
      events.map(({ at, actor, type, note, owner: to, account }) => [
        isoSeconds(at),
        actor,
        to ? `${type} to ${to}` : type,
        [account, note].filter(Boolean).join(': '),
      ]),
    ),
  ];
}
