import { dated, happened } from '../../base/text/dates.ts';
import { dotted, facts, present } from '../../base/text/phrases.ts';
import { count } from '../../base/text/wording.ts';
import { companyLoginReason } from '../../targets/company-login.ts';
import {
  findingOf,
  isOnAccountLine,
  newAccountsSentence,
  sitesPhrase,
  tellAccounts,
} from './account-lines.ts';
import { accountsAt, type LoginDetails, loginFacts, ownCaseKey } from './credentials.ts';
import { type KindTraits, rated, WEEK } from './kind.ts';

export const combolist: KindTraits<LoginDetails> = {
  label: 'Combolist',
  noun: 'combolist login',
  steps({ details: { companyLogin, directory } }, { accounts } = {}) {
    const passwords = (accounts?.total ?? 1) > 1 ? 'passwords' : 'password';
    if (companyLogin)
      return present(
        `Reset the ${passwords}`,
        directory?.mfa === false && 'Turn on MFA',
        'Review recent sign-ins',
      );
    return [
      `Have the ${passwords} changed there and wherever else ${passwords === 'password' ? 'it is' : 'they are'} used`,
    ];
  },
  subjectIs: 'account',
  newsWithinMs: WEEK,
  caseIs: 'batch',

  rate({ details: { site, companyLogin, workApp } }, { domain, isKnown }) {
    const first = isKnown ? [] : ['First sighting of this username and site'];
    const reason = companyLogin && companyLoginReason(site, domain);
    if (reason) return rated('high', reason, ...first);
    return rated('medium', ...(workApp ? [`Login for ${workApp}, a business application`] : []), ...first);
  },

  caseKey: ownCaseKey,

  title: ({ details }) => dotted('Logins in combolists', details.label),

  headline: (findings) =>
    dotted(
      findings.count > 1 ? `${count(findings.count, 'login')} in combolists` : 'Login in a combolist',
      accountsAt(findings),
    ),

  about: ({ details }) => details.site,

  facts: ({ details, occurredAt }, now) => facts({ ...loginFacts(details), Dated: dated(occurredAt, now) }),

  caseFacts: () => [],

  tell(card, now) {
    const opening = card.subjects === 1 && happened('Listed', card.lead.occurredAt, now);
    const told = tellAccounts(card, opening, (account) => {
      if (account.hosts.length > 0) return sitesPhrase(account.hosts);
      return findingOf(card.findings, account)?.details.site ? 'a private site' : 'unknown site';
    });
    return { ...told, sentences: present(...told.sentences, newAccountsSentence(card)) };
  },

  isTold: isOnAccountLine,
};
