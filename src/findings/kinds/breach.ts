import { dated } from '../../base/text/dates.ts';
import { dotted, facts, shown, shownIfAny } from '../../base/text/phrases.ts';
import { DAY } from '../../base/time.ts';
import { directoryPhrase } from '../directory-facts.ts';
import type { AccountDetails, PasswordForm } from './credentials.ts';
import { accountName, accountsAt, newAccounts, ownCaseKey, PASSWORD_FORMS } from './credentials.ts';
import type { KindTraits } from './kind.ts';
import { rated, WEEK } from './kind.ts';

export interface BreachDetails extends AccountDetails {
  breach: string;
  description?: string;
  dataFields?: string;
  password: PasswordForm;
}

const YEAR = 365 * DAY;

export const breach: KindTraits<BreachDetails> = {
  label: 'Breach',
  noun: 'breached account',
  steps: () => ['Reset the password wherever it was reused', 'Warn the people affected to expect phishing'],
  subjectIs: 'account',
  newsWithinMs: WEEK,
  caseIs: 'list',

  rate({ details: { password }, occurredAt }, { now }) {
    const age = occurredAt === null ? null : now - occurredAt;
    const within = (span: number, words: string) =>
      age === null ? 'an undated breach' : age <= span && `a breach within the last ${words}`;
    if (password === 'plaintext') {
      const which = within(YEAR, 'year');
      return rated(which ? 'high' : 'medium', `Plaintext password in ${which || 'an older breach'}`);
    }
    if (password === 'hashed') {
      const which = within(3 * YEAR, 'three years');
      return rated(which ? 'medium' : 'low', `Hashed password in ${which || 'an older breach'}`);
    }
    if (password === 'unknown') {
      const which = within(3 * YEAR, 'three years');
      return rated(which ? 'medium' : 'low', `The password may be in ${which || 'an older breach'}`);
    }
    return rated('low', 'The breach record holds no password');
  },

  caseKey: (sighting) => [sighting.details.breach, ...ownCaseKey(sighting)],

  title: ({ details }) => dotted(`Breach of ${serviceOf(details)}`, details.label),

  headline: (findings) =>
    dotted(
      `Breach of ${shown(serviceOf(findings.lead.details), 60)}`,
      accountsAt({ ...findings, subjects: findings.subjects ?? findings.count }),
    ),

  about: ({ details }) => details.breach,

  facts: ({ details, occurredAt }, now) =>
    facts({
      'Private address of': shownIfAny(details.label),
      Breach: shown(details.breach),
      Breached: dated(occurredAt, now),
      Password: PASSWORD_FORMS[details.password],
      Directory: details.directory && directoryPhrase(details.directory),
      ...aboutBreach(details),
    }),

  caseFacts: ({ details, occurredAt }, now) =>
    facts({ Breach: shown(details.breach), Breached: dated(occurredAt, now), ...aboutBreach(details) }),

  cardFacts: (card, now) =>
    facts({
      // Its date and its description would name a private site as well as its name does.
      ...(card.lead.details.label === undefined && {
        Breached: dated(card.lead.occurredAt, now),
        ...aboutBreach(card.lead.details),
      }),
      Accounts: newAccounts(card),
    }),

  item: (finding) => ({
    title: accountName(finding),
    detail: `password ${PASSWORD_FORMS[finding.details.password]}`,
  }),
};

function serviceOf({ breach, label }: BreachDetails): string {
  return label === undefined ? breach || 'an unnamed service' : 'a private site';
}

function aboutBreach({ dataFields, description }: BreachDetails) {
  return { Exposed: shownIfAny(dataFields, 200), About: shownIfAny(description, 300) };
}
