import { dated } from '../../base/text/dates.ts';
import { dotted, facts, shown, shownIfAny, shownList } from '../../base/text/phrases.ts';
import { count, listSome, number } from '../../base/text/wording.ts';
import { utcDay } from '../../base/time.ts';
import { companyLoginReason } from '../../targets/company-login.ts';
import type { Accounts, CompanyAccount } from '../company-accounts.ts';
import { mergeAccounts } from '../company-accounts.ts';
import { type MachineState, NOT_READ } from '../machine.ts';
import { AFTER_ENDING_SESSIONS, sessionCountsPhrase, sessionsPhrase } from '../sessions.ts';
import type { SightingOf } from '../sighting.ts';
import type { LoginDetails } from './credentials.ts';
import { loginFacts, namedSite, newAccounts } from './credentials.ts';
import type { KindTraits, OnCard } from './kind.ts';
import { domainOrOrganisation, isRecent, leadAndOthers, MONTH, rated } from './kind.ts';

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
/** The vendor's date is the day of the infection, or the day that the vendor listed it. It does not say which. */
const INFECTION_DATE = 'Infected or listed';

export const stealer: KindTraits<StealerDetails> = {
  label: 'Infostealer',
  noun: 'stolen login',
  steps: (_finding, accounts) => [
    ...(accounts && accounts.sessions?.ended === accounts.total
      ? []
      : ['Revoke sessions, since a reset alone may not end them']),
    'Isolate the machine',
    'Reset passwords from a clean one',
  ],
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

  caseFacts: (finding, now) => facts(machineFacts(finding, now)),

  cardFacts(card, now) {
    const { ip = '', country = '', antivirus, logId, label } = card.lead.details;
    // On a private machine, the user name and the path often spell out the private email address.
    const { osUser, malwarePath = '' } = label === undefined ? card.lead.details : {};
    const { shown: accounts, total, privateLogins, sessions, machine } = accountsOn(card);
    const otherHosts = card.lead.details.companyHosts?.filter(
      (host) => !accounts.some(({ hosts }) => hosts.includes(host)),
    );
    return facts({
      [INFECTION_DATE]: dotted(
        dated(card.lead.occurredAt, now) ?? 'date unknown',
        shown(ip, 60),
        shown(country, 40),
        osUser && `user: ${shown(osUser, 40)}`,
        antivirus && `antivirus: ${shown(antivirus, 60)}`,
      ),
      Malware: shown(malwarePath, 200),
      'Log ID': logId?.toString(),
      'Private logins': privateLogins > 0 && number(privateLogins),
      'Other company logins': shownList(otherHosts ?? [], 6),
      'Unnamed company logins': unnamedPhrase(card.lead.details.unnamedLogins),
      'To reset': (total > 1 && total === card.subjects && newAccounts(card)) || count(total, 'account'),
      'Rest of the machine': machine === 'waiting' && NOT_READ.waiting,
      Sessions: sessions && sessionCountsPhrase(sessions, total),
      'Still at risk': sessions && sessions.ended > 0 && AFTER_ENDING_SESSIONS,
    });
  },

  items(card) {
    const { shown: accounts, total } = accountsOn(card);
    const items = accounts.map(({ username, label, hosts, sessions }) => ({
      title: shown(label ?? username),
      detail: dotted(
        shown(
          listSome(
            hosts.map((host) => shown(host, 70)),
            HOSTS_SHOWN,
          ),
          600,
        ) || 'at no known company site',
        sessions && sessionsPhrase(sessions),
      ),
    }));
    return { items, moreItems: total - items.length };
  },
};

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

/** A message from before they were recorded has only its worst few findings to go by. */
function accountsOn({ accounts, findings, count: size, subjects }: OnCard<StealerDetails>): Accounts {
  if (accounts) return accounts;
  const known = accountsIn(findings);
  const logins = findings.map(({ details }) => details);
  return {
    shown: known,
    total: Math.max(known.length, subjects ?? 0),
    privateLogins: logins[0]?.otherLogins ?? size - logins.filter(namedSite).length,
  };
}

/** The accounts that the findings are of, and those that the whole infection record adds. */
function accountsIn(findings: SightingOf<StealerDetails>[]): CompanyAccount[] {
  return mergeAccounts([
    ...findings.map(({ subject, details }) => ({
      username: subject,
      hosts: [namedSite(details) || []].flat(),
      label: details.label,
    })),
    ...findings.flatMap(({ details }) => details.companyAccounts ?? []),
  ]);
}
