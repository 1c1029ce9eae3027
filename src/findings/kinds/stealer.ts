import { dated, happened } from '../../base/text/dates.ts';
import { dotted, facts, present, shown, shownIfAny, shownList } from '../../base/text/phrases.ts';
import { count, listSome, number } from '../../base/text/wording.ts';
import { utcDay } from '../../base/time.ts';
import { companyLoginReason } from '../../targets/company-login.ts';
import type { AccountOnCard, CompanyAccount } from '../company-accounts.ts';
import type { MachineState } from '../machine.ts';
import { sessionCountsPhrase } from '../sessions.ts';
import type { SightingOf } from '../sighting.ts';
import { accountsOn, isOnAccountLine, sitesPhrase, tellAccounts } from './account-lines.ts';
import { type LoginDetails, loginFacts } from './credentials.ts';
import { domainOrOrganisation, isRecent, type KindTraits, leadAndOthers, MONTH, rated } from './kind.ts';

/** What the whole infection record adds to one of its logins. */
export interface InfectionContext {
  country?: string;
  osUser?: string;
  /** The first few hosts of the company logins on the machine, under any username. */
  companyHosts: string[];
  /** How many more rate as company logins, but may be somebody else's. Absent if there are none. */
  unnamedLogins?: number;
  /** How many of the machine's logins are neither company nor work logins. */
  otherLogins: number;
}

export interface StealerDetails extends LoginDetails, Partial<InfectionContext> {
  logId?: number;
  hostname?: string;
  ip?: string;
  malwarePath?: string;
  antivirus?: string;
  /** Another case of a machine with this name, which was in progress when this one arrived: `C-12`. */
  sameMachineAs?: string;
  /** These two are its case's, and are added as it leaves leakbell. */
  machine?: MachineState;
  companyAccounts?: CompanyAccount[];
}

export type StealerSighting = { kind: 'stealer' } & SightingOf<StealerDetails>;

const HOSTS_SHOWN = 20;
const ACCOUNTS_AT_A_GLANCE = 3;
/** The vendor's date is the day of the infection, or the day that the vendor listed it. It does not say which. */
const INFECTION_DATE = 'Infected or listed';

export const stealer: KindTraits<StealerDetails> = {
  label: 'Infostealer',
  noun: 'stolen login',
  steps({ details }, { accounts, isReady } = {}) {
    const { shown: known = [], total = 1 } = accounts ?? {};
    const isAny = (needsIt: (account: AccountOnCard) => boolean) =>
      known.length < total || known.some(needsIt);
    const isLeft = !isReady && isAny(({ state = 'exposed' }) => state === 'exposed');
    return present(
      // A private machine is its owner's to deal with.
      details.label === undefined ? 'Isolate the machine' : 'Have its owner clean the machine',
      accounts?.sessions?.ended !== total && isAny(mayHaveSessions) && 'Revoke sessions',
      isLeft && 'Reset the passwords from a clean device',
    );
  },
  subjectIs: 'account',
  // An infection dated this recently is critical, so it must not be filed as history.
  newsWithinMs: MONTH,
  caseIs: 'event',

  rate(sighting, { domain, now }) {
    const { companyLogin, site, companyHosts = [], unnamedLogins, sameMachineAs } = sighting.details;
    const reasons = [
      companyLogin && companyLoginReason(site, domain),
      companyHosts.some((host) => host !== site) && heldLoginsReason(companyHosts),
      unnamedLogins && `The machine held ${count(unnamedLogins, 'company login')} that cannot be named`,
      isRecent(sighting, now) && 'Infected or listed within the last 30 days',
    ].filter((reason) => typeof reason === 'string');
    const again = sameMachineAs ? [`The same machine as ${sameMachineAs}, which was still in progress`] : [];
    return reasons.length > 0
      ? rated('critical', ...again, ...reasons)
      : rated('high', ...again, 'Stolen from an infected machine');
  },

  // Without an id, only the machine's name tells two infections of one day apart.
  caseKey: ({ details: { logId, hostname }, subject, occurredAt }) =>
    logId === undefined
      ? [occurredAt === null ? '' : utcDay(occurredAt), hostname ?? subject]
      : [String(logId)],

  title: ({ details }) => `Infostealer on ${details.hostname || 'an unnamed machine'}`,

  headline(findings) {
    const { lead, subjects } = findings;
    const machine = shown(lead.details.hostname ?? '', 40) || 'an unnamed machine';
    const named = { ...findings, lead: { ...lead, subject: lead.details.label ?? lead.subject } };
    const whom = subjects === null ? domainOrOrganisation(findings) : leadAndOthers(named, 'other account');
    return dotted(`Infostealer on ${machine}`, whom);
  },

  about: ({ details }) => dotted(details.site, details.hostname),

  facts: (finding, now) => {
    const { companyHosts = [], unnamedLogins, otherLogins } = finding.details;
    return facts({
      ...loginFacts(finding.details),
      ...machineFacts(finding, now),
      'Company logins': shownList(companyHosts, HOSTS_SHOWN),
      'Unnamed company logins': unnamedPhrase(unnamedLogins),
      'Private logins': otherLogins ? `${number(otherLogins)} on this machine` : null,
      'Other logins': otherLogins === undefined && 'Not checked',
    });
  },

  caseFacts: (finding, now) =>
    facts({
      ...machineFacts(finding, now),
      'Unnamed company logins': unnamedPhrase(finding.details.unnamedLogins),
    }),

  tell(card, now) {
    const { occurredAt, details } = card.lead;
    const told = tellAccounts(card, happened('Stolen', occurredAt, now), ({ hosts, state = 'exposed' }) =>
      hosts.length > 0 || state !== 'exposed' ? sitesPhrase(hosts) : 'private logins',
    );
    const { shown: accounts, total, sessions, machine } = accountsOn(card);
    // Where the machine's accounts are known, each of its hosts is on one of their lines.
    const otherHosts = (machine === 'read' ? [] : (details.companyHosts ?? [])).filter(
      (host) => !accounts.some(({ hosts }) => hosts.includes(host)),
    );
    const sentences = present(
      occurredAt === null && 'The date is unknown.',
      ...told.sentences,
      otherHosts.length > 0 && `It also held logins for ${sitesPhrase(otherHosts)}.`,
      sessions && total > ACCOUNTS_AT_A_GLANCE && `Sessions ${sessionCountsPhrase(sessions, total)}.`,
      machine === 'waiting' && 'The rest of the machine is not checked yet, so there may be more accounts.',
    );
    return { ...told, sentences };
  },

  isTold: (reason, finding) =>
    isOnAccountLine(reason, finding) ||
    /^(The machine held company|Infected or listed|Stolen from)/.test(reason),
};

/** A private address has none that the organisation could end, unless it signs in at one of its sites. */
function mayHaveSessions({ state, sessions, label, hosts }: AccountOnCard): boolean {
  return state !== 'gone' && sessions?.state !== 'done' && (label === undefined || hosts.length > 0);
}

export function heldLoginsReason(hosts: string[]): string {
  return `The machine held company logins${hosts.length > 0 ? ` for ${listSome(hosts, 3)}` : ''}`;
}

function unnamedPhrase(logins = 0): string | false {
  return logins > 0 && `${number(logins)}, which may be another organisation's`;
}

function machineFacts({ details, occurredAt }: SightingOf<StealerDetails>, now: number) {
  return {
    [INFECTION_DATE]: dated(occurredAt, now),
    Machine: shownIfAny(details.hostname),
    'OS user': shownIfAny(details.osUser),
    'IP address': shownIfAny(details.ip),
    Country: shownIfAny(details.country),
    Antivirus: shownIfAny(details.antivirus),
    'Malware path': shownIfAny(details.malwarePath, 200),
    'Log ID': details.logId?.toString(),
  };
}
