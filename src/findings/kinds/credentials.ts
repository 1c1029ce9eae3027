import { shown, shownIfAny } from '../../base/text/phrases.ts';
import { count } from '../../base/text/wording.ts';
import { type DirectoryFacts, directoryPhrase } from '../directory-facts.ts';
import type { Labelled, SightingOf } from '../sighting.ts';
import { domainOrOrganisation, type Together } from './kind.ts';

// What the three kinds that hold credentials share.

/** All that is ever known of a password. */
export type PasswordForm = 'plaintext' | 'hashed' | 'none' | 'unknown';

export const PASSWORD_FORMS: Record<PasswordForm, string> = {
  plaintext: 'leaked in plaintext',
  hashed: 'leaked as a hash',
  none: 'not in the record',
  unknown: 'may be in the record',
};

export interface AccountDetails extends Labelled {
  /** Absent where the organisation has no directory, and for what is never looked up, such as history. */
  directory?: DirectoryFacts;
}

/** What a message for people calls the account. */
export function accountName({ subject, details }: SightingOf<Labelled>, maxLength?: number): string {
  return shown(details.label ?? subject, maxLength);
}

/** A private address has cases of its own: in a colleague's, the case would tell where the person has an account. */
export function ownCaseKey({ subject, details }: SightingOf<Labelled>): string[] {
  return details.label === undefined ? [] : [subject];
}

export interface LoginDetails extends AccountDetails {
  /** Scheme, host and path only. */
  url?: string;
  /** The URL's host, or an Android package. */
  site?: string;
  companyLogin: boolean;
  /** The business application of a work login. */
  workApp?: string;
  password: PasswordForm;
}

/** The host of a company or work login. That of a private one stays out of messages. */
export function namedSite({ site, companyLogin, workApp }: LoginDetails): string | undefined {
  return companyLogin || workApp !== undefined ? site : undefined;
}

export function loginFacts({ url, site, companyLogin, workApp, password, label, directory }: LoginDetails) {
  return {
    'Private address of': shownIfAny(label),
    [companyLogin ? 'Company login' : workApp ? 'Work login' : 'Login']: shownIfAny(url ?? site, 200),
    Password: PASSWORD_FORMS[password],
    Directory: directory && directoryPhrase(directory),
  };
}

/** The one account, or how many there are. */
export function accountsAt(findings: Together<Labelled>): string {
  const { lead, subjects } = findings;
  if (subjects === null) return domainOrOrganisation(findings);
  return subjects > 1
    ? `${count(subjects, 'account')} at ${domainOrOrganisation(findings)}`
    : accountName(lead, 80);
}
