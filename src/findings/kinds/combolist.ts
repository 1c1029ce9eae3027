import { dated, day } from '../../base/text/dates.ts';
import { dotted, facts, shown } from '../../base/text/phrases.ts';
import { count } from '../../base/text/wording.ts';
import { companyLoginReason } from '../../targets/company-login.ts';
import type { LoginDetails } from './credentials.ts';
import { accountName, accountsAt, loginFacts, namedSite, newAccounts, ownCaseKey } from './credentials.ts';
import type { KindTraits } from './kind.ts';
import { rated, WEEK } from './kind.ts';

export const combolist: KindTraits<LoginDetails> = {
  label: 'Combolist',
  noun: 'combolist login',
  steps: () => ['Reset the password wherever it is used', 'Review recent sign-ins', 'Check that MFA is on'],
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

  cardFacts: (card, now) =>
    facts({
      Site: card.count === 1 && siteOf(card.lead.details),
      Dated: card.count === 1 && dated(card.lead.occurredAt, now),
      Accounts: newAccounts(card),
    }),

  item: (finding, now) => ({
    title: accountName(finding),
    detail: dotted(siteOf(finding.details), finding.occurredAt !== null && day(finding.occurredAt, now)),
  }),
};

function siteOf(details: LoginDetails): string {
  if (!details.site) return 'unknown site';
  return shown(namedSite(details) ?? 'a private site', 80);
}
