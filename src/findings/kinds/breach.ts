import { dated, happened } from '../../base/text/dates.ts';
import { dotted, facts, present, shown, shownIfAny } from '../../base/text/phrases.ts';
import { DAY } from '../../base/time.ts';
import { directoryPhrase } from '../directory-facts.ts';
import { findingOf, isOnAccountLine, newAccountsSentence, tellAccounts } from './account-lines.ts';
import type { AccountDetails, PasswordForm } from './credentials.ts';
import { accountsAt, ownCaseKey, PASSWORD_FORMS } from './credentials.ts';
import { type KindTraits, rated, WEEK } from './kind.ts';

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
  steps: ({ details }) =>
    present(
      details.password !== 'none' && 'Have the password changed wherever it was reused',
      'Warn of phishing',
    ),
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

  tell(card, now) {
    const { details, occurredAt } = card.lead;
    // Its date would name a private site as well as its name does.
    const opening = details.label === undefined && happened('Breached', occurredAt, now);
    const told = tellAccounts(card, opening, (account) => {
      const form = findingOf(card.findings, account)?.details.password;
      return form ? `password ${PASSWORD_FORMS[form]}` : '';
    });
    return { ...told, sentences: present(...told.sentences, newAccountsSentence(card)) };
  },

  isTold: (reason, finding) =>
    isOnAccountLine(reason, finding) ||
    /^(Plaintext password|Hashed password|The password may|The breach record)/.test(reason),
};

function serviceOf({ breach, label }: BreachDetails): string {
  return label === undefined ? breach || 'an unnamed service' : 'a private site';
}

function aboutBreach({ dataFields, description }: BreachDetails) {
  return { Exposed: shownIfAny(dataFields, 200), About: shownIfAny(description, 300) };
}
