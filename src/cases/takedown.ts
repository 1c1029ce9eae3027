import { facts, shown, shownIfAny, shownList } from '../base/text/phrases.ts';
import { utcDay } from '../base/time.ts';
import { lookalikesNamed } from '../findings/search.ts';
import type { CaseSummary } from './case.ts';
import type { CaseContext } from './context.ts';
import { worstFindings } from './members.ts';

/** An abuse report for a person to complete and send. All of it is inert, and the lookalike's names are defanged. */
export interface Takedown {
  /** Where to send it, in a sentence. */
  recipient: string;
  report: string;
}

const MOST_LISTED = 8;

const EVIDENCE = [
  'Exact URL, or the address that it mails from',
  'What it does, and the harm',
  'Screenshots, with their dates',
  'Full headers of any mail from it',
];

/** Null for a case that is no lookalike's. */
export function takedownOf({ db }: CaseContext, { id, kind, domains }: CaseSummary): Takedown | null {
  const [worst] = kind === 'lookalike' ? worstFindings(db, { caseId: id }, 1) : [];
  const own = worst ? lookalikesNamed(db, worst.subject).filter(({ caseId }) => caseId === id) : [];
  const [first, latest] = [own[0], own.at(-1)];
  if (!first || !latest) return null;

  const { unicode, registeredAt, registrar, addresses, nameservers, abuseContact } = latest.details;
  const [name, imitated] = [shown(latest.subject, 400), domains.join(', ')];
  const known = facts({
    Domain: name,
    'Reads as': shownIfAny(unicode),
    Imitates: imitated,
    Registrar: shownIfAny(registrar),
    Registered: registeredAt && utcDay(Date.parse(registeredAt)),
    'First noticed': utcDay(first.occurredAt ?? first.firstSeenAt),
    [`IP addresses on ${utcDay(latest.firstSeenAt)}`]: shownList(addresses, MOST_LISTED),
    [`Nameservers on ${utcDay(latest.firstSeenAt)}`]: shownList(nameservers, MOST_LISTED),
  });
  const paragraphs = [
    `Subject: Abuse report: ${name} imitates ${imitated}`,
    `We report ${name}, which imitates ${imitated} without permission. Please investigate it, and suspend it if you confirm the abuse below.`,
    known.map(({ label, value }) => `${label}: ${value}`).join('\n'),
    ['Evidence', ...EVIDENCE.map((label) => `${label}: [fill in]`)].join('\n'),
    `Reported for the owner of ${imitated} by: [your name, role and telephone number]`,
  ];
  const where = abuseContact
    ? `Send it to ${abuseContact}, the abuse contact in the domain's WHOIS.`
    : 'No abuse contact is known. Look the domain up at https://lookup.icann.org, or ask its registry.';
  return {
    recipient: `${where} Fill in the evidence first: to a registrar, resemblance alone is not abuse.`,
    report: paragraphs.join('\n\n'),
  };
}
