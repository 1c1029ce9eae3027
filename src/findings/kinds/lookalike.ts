import { dated, day } from '../../base/text/dates.ts';
import { dotted, facts, shown, shownIfAny, shownList } from '../../base/text/phrases.ts';
import { count } from '../../base/text/wording.ts';
import type { KindTraits } from './kind.ts';
import { leadAndOthers, MONTH, rated, WEEK } from './kind.ts';

export interface LookalikeDetails {
  /** The other spelling of an internationalised name; the subject is punycode. */
  unicode?: string;
  addresses: string[];
  nameservers: string[];
  /** ISO 8601. */
  registeredAt?: string;
  registrar?: string;
  /** It was first seen with no IP address, and has one now. */
  gainedAddress: boolean;
  /** The registrar's address for abuse reports. */
  abuseContact?: string;
  /** What has changed since its earlier findings. */
  moved?: keyof typeof MOVES;
}

const MOVES = { nameservers: 'moved to other nameservers', network: 'moved to another network' };

export const lookalike: KindTraits<LookalikeDetails> = {
  label: 'Lookalike',
  noun: 'lookalike',
  steps: () => [
    'Check whether it is yours',
    'If not, block it in mail and web filters',
    'Report any abuse to the registrar',
  ],
  subjectIs: 'name',
  newsWithinMs: WEEK,
  caseIs: 'event',

  rate({ details }, { now }) {
    if (details.gainedAddress) return rated('high', 'It had no IP address, and now has one');
    const signs = [
      details.addresses.length > 0 && `It resolves to ${details.addresses[0]}`,
      details.registeredAt &&
        now - Date.parse(details.registeredAt) <= MONTH &&
        'Registered within the last 30 days',
    ].filter((sign): sign is string => Boolean(sign));
    if (details.moved)
      return rated(signs.length === 2 ? 'high' : 'medium', `It has ${MOVES[details.moved]}`, ...signs);
    if (signs.length === 0) return rated('low', 'No IP address, and not known to be newly registered');
    return rated(signs.length === 2 ? 'high' : 'medium', ...signs);
  },

  caseKey: ({ subject }) => [subject],

  title: ({ subject }) => `Lookalike domain ${subject}`,

  headline(findings) {
    const { lead, subjects, count: size } = findings;
    const [domain, names] = [shown(lead.domain, 80), subjects ?? size];
    const event =
      names > 1
        ? `${count(names, 'lookalike')} of ${domain}`
        : `Lookalike of ${domain}${changeOf(lead.details)}`;
    return dotted(event, leadAndOthers(findings, 'other'));
  },

  about: ({ details }) => details.addresses[0],

  facts: ({ details, occurredAt }, now) =>
    facts({
      'Reads as': shownIfAny(details.unicode),
      Registered: details.registeredAt && dated(Date.parse(details.registeredAt), now),
      Registrar: shownIfAny(details.registrar),
      'IP address': shownList(details.addresses) || 'none',
      Nameservers: shownList(details.nameservers),
      Discovered: dated(occurredAt, now),
    }),

  cardFacts: ({ lead, subjects }, now) => (subjects === 1 ? lookalike.facts(lead, now) : []),

  item({ subject, details }, now) {
    const { unicode, registeredAt, registrar = '', addresses, nameservers, gainedAddress } = details;
    return {
      title: `${shown(subject)}${unicode ? ` (${shown(unicode, 60)})` : ''}`,
      detail: dotted(
        registeredAt && `registered ${day(Date.parse(registeredAt), now)}`,
        shown(registrar, 40),
        addresses.length > 0
          ? `${gainedAddress ? 'now ' : ''}at ${shownList(addresses, 1)}`
          : 'no IP address',
        nameservers.length > 0 && `NS ${shownList(nameservers, 1)}`,
      ),
    };
  },
};

function changeOf({ gainedAddress, moved }: LookalikeDetails): string {
  if (moved) return ` ${MOVES[moved]}`;
  return gainedAddress ? ' now has an IP address' : '';
}
