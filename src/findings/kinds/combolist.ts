import { dated, day } from '../../base/text/dates.ts';
import { dotted, facts, shown } from '../../base/text/phrases.ts';
import { count } from '../../base/text/wording.ts';
import { DAY } from '../../base/time.ts';
import { companyLoginReason } from '../../targets/company-login.ts';
import type { LoginDetails } from './credentials.ts';
import { accountName, accountsAt, loginFacts, namedSite, newAccounts, ownCaseKey } from './credentials.ts';
import type { KindTraits } from './kind.ts';
import { rated, WEEK } from './kind.ts';

/** The first reason of every repeat. The digest counts stored findings by it, so it must not be reworded. */
export const SEEN_BEFORE = 'This username and site were seen before';

const AFTER_RESET = "Dated after this account's earlier case was resolved, so it may be the new password";

export const combolist: KindTraits<LoginDetails> = {
  label: 'Combolist',
  noun: 'combolist login',
  steps: () => ['Reset the password wherever it is used', 'Review recent sign-ins', 'Check that MFA is on'],
  subjectIs: 'account',
  newsWithinMs: WEEK,
  caseIs: 'batch',

  rate({ details: { site, companyLogin }, occurredAt }, { domain, hasLoginAt, resolvedBefore }) {
    const isKnown = hasLoginAt(site);
    // A row carries only its day, so one from the day of a reset may be from after it.
    const resetAt =
      isKnown && occurredAt !== null ? resolvedBefore(occurredAt - (occurredAt % DAY) + DAY) : null;
    if (isKnown && (resetAt === null || hasLoginAt(site, resetAt))) return rated('low', SEEN_BEFORE);
    const firstSighting = isKnown ? AFTER_RESET : 'First sighting of this username and site';
    const reason = companyLogin && companyLoginReason(site, domain);
    return reason ? rated('high', reason, firstSighting) : rated('medium', firstSighting);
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
