import type { CaseDetails } from '../../accounts/of-case.ts';
import { checkedPhrase, leftPhrase, loginsPhrase, namePhrase, statePhrase } from '../../accounts/wording.ts';
import { duePhrase, morePhrase } from '../../alerts/cards/cases.ts';
import { inert } from '../../base/text/inert-text.ts';
import { dotted, facts, shown } from '../../base/text/phrases.ts';
import { number } from '../../base/text/wording.ts';
import { isoOrNull, isoSeconds, utcDay } from '../../base/time.ts';
import { type CaseSummary, caseName, isOverdue } from '../../cases/case.ts';
import { publicCase } from '../../cases/public.ts';
import { caveatsOf, type ShownAccount } from '../../directories/containment/of-account.ts';
import { traitsOf } from '../../findings/kinds/kinds.ts';
import { NOT_READ } from '../../findings/machine.ts';
import { formatsOf } from '../listing/formats.ts';
import { formatFacts, formatSteps, formatTable } from '../table.ts';

const LOGINS_SHOWN = 20;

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
      exposed: ({ exposed }) => String(exposed),
    },
    table: {
      ID: ({ id }) => caseName(id),
      OPENED: ({ openedAt }) => utcDay(openedAt),
      SEVERITY: ({ severity }) => severity,
      STATUS: (one) => (isOverdue(one, now()) ? 'overdue' : one.status),
      OWNER: ({ owner }) => inert(owner ?? '', 40),
      ORGANISATION: ({ organisation }) => organisation,
      FINDINGS: ({ count }) => number(count),
      ACCOUNTS: leftPhrase,
      TITLE: ({ title, history }) => dotted(shown(title, 80), history && 'history'),
    },
  });

/** One case in full, with the first of its accounts, as paragraphs. */
export function describeCase(
  details: CaseDetails,
  accounts: ShownAccount[],
  steps: string[],
  now: number,
): (string | false)[] {
  const { id, severity, title, status, owner, history, dueAt, machine, events } = details;
  const name = caseName(id);
  const lines = facts({
    Status: dotted(status, duePhrase(details, now)),
    Owner: inert(owner ?? 'nobody'),
    Organisation: dotted(...new Set([details.organisation, ...details.domains])),
    Opened: dotted(isoSeconds(details.openedAt), history && 'history, stored without an alert'),
    Due: isoOrNull(dueAt),
    Why: shown(details.reasons.join(' · '), 1000),
    Findings: `${number(details.count)}: leakbell findings --case ${name}`,
    Accounts: details.accountCount > 0 && `${leftPhrase(details)}: leakbell accounts --case ${name}`,
    'Rest of the machine': machine && machine !== 'read' && NOT_READ[machine],
    Page: details.link,
  });
  const traits = traitsOf(details.kind);
  const known = details.lead ? (traits.caseFacts ?? traits.facts)(details.lead, now) : [];
  const hasContainment = accounts.some(({ containment }) => containment);
  const accountRows = accounts.map((account) => [
    namePhrase(account),
    statePhrase(account),
    loginsPhrase(account, LOGINS_SHOWN),
    checkedPhrase(account, now),
    account.containment,
  ]);
  const headers = ['account', 'state', 'logins', 'checked', ...(hasContainment ? ['containment'] : [])];
  const hidden = details.accountCount - accounts.length;
  return [
    dotted(name, severity.toUpperCase(), shown(title, 200)),
    formatFacts(lines),
    known.length > 0 && formatFacts(known),
    accountRows.length > 0 && formatTable(headers, accountRows),
    hidden > 0 &&
      `${morePhrase(hidden)} "leakbell accounts --case ${name} --state all --all" lists them all.`,
    ...caveatsOf(accounts),
    formatSteps(steps),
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
