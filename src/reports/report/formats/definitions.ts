import { capitalised } from '../../../base/text/wording.ts';
import { sourcesPhrase } from '../../../health/coverage/wording.ts';
import type { Report } from '../report.ts';

/** How each figure is defined. The keys are those of the JSON. */
export const DEFINITIONS = {
  cases: {
    label: 'Case',
    text: 'One thing to deal with, such as an infected machine or a breach. It counts at the worst severity that it had reached, and as it stood at the end of the period.',
  },
  opened: { label: 'Opened', text: 'First found in the period. History and ignored cases are left out.' },
  closed: { label: 'Closed', text: 'Resolved or dismissed in the period, and not reopened by its end.' },
  open: {
    label: 'Still open',
    text: 'Waiting or acknowledged at the end of the period, whenever it was opened.',
  },
  minutesToAcknowledge: {
    label: 'Time to acknowledge',
    text: 'From opening until somebody first acknowledged or closed it, for the cases where that happened in the period.',
  },
  minutesToResolve: {
    label: 'Time to resolve',
    text: 'From opening to the last closing, for the cases that count as closed.',
  },
  deadlines: {
    label: 'Deadlines',
    text: 'Met if the case was acknowledged or closed in time, and missed once the time had passed. Reopening, or a rise in severity, starts a new one.',
  },
  exposure: {
    label: 'Exposed account',
    text: 'A person or service with a leaked login, history included, for which nothing shows that the password has stopped working.',
  },
  minutesToChange: {
    label: 'Time to a verified change',
    text: 'From the first alert about an account until its password was changed, for the changes that the directory or the people file showed in the period.',
  },
  repeatedAccounts: {
    label: 'Exposed more than once',
    text: 'An account that was newly exposed in the period, and by then was in two or more cases, history included.',
  },
  history: {
    label: 'History',
    text: 'What had leaked before the watching began, found by the first read of each source.',
  },
  coverage: {
    label: 'Coverage',
    text: 'The share of the period, since the watching began, in which each source had checked each target within its promised delay. Time that is not recorded is not covered.',
  },
  gaps: {
    label: 'Gap',
    text: 'From when a check was due until one came, or for as long as something else could hide a leak. What appeared meanwhile is found late.',
  },
  alerts: {
    label: 'Alerts',
    text: 'One for each case and channel, queued in the period. It is late if it took over an hour, and undelivered if it had not arrived by the end.',
  },
};

const NEVER_COVERED = [
  'Leaks that the vendor has not collected. Finding nothing does not prove that nothing leaked.',
  'Logins without an address at a watched domain, unless they are at a watched staff host or belong to a watched private address.',
  "Stolen session cookies and MFA secrets, and the malware's family: the vendor does not give them.",
];

export function notCovered({ coverage: { outsidePlan, switchedOff } }: Report): string[] {
  return [
    ...(outsidePlan.length > 0
      ? [`${capitalised(sourcesPhrase(outsidePlan))}: outside the plan with the vendor.`]
      : []),
    ...(switchedOff.length > 0 ? [`${capitalised(sourcesPhrase(switchedOff))}: switched off.`] : []),
    ...NEVER_COVERED,
  ];
}
