import { dated, happened } from '../../base/text/dates.ts';
import { dotted, facts, present, shown, shownIfAny, shownList } from '../../base/text/phrases.ts';
import { count } from '../../base/text/wording.ts';
import { type KindTraits, leadAndOthers, MONTH, rated, WEEK } from './kind.ts';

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
  steps: (_, { isAcknowledged } = {}) =>
    isAcknowledged
      ? ['Report it for abuse', 'Resolve the case']
      : ['Acknowledge it to put it on the block list, or dismiss it if it is yours'],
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

  tell: ({ lead: { details } }, now) => ({
    sentences: present(
      details.unicode && `It reads as ${shown(details.unicode, 80)}.`,
      details.registeredAt && happened('Registered', Date.parse(details.registeredAt), now),
      details.addresses.length > 0
        ? `It resolves to ${shownList(details.addresses, 1)}.`
        : 'It has no IP address.',
    ),
  }),

  isTold: (reason) => /^(It (had no|has an|resolves)|Registered|No IP address)/.test(reason),
};

function changeOf({ gainedAddress, moved }: LookalikeDetails): string {
  if (moved) return ` ${MOVES[moved]}`;
  return gainedAddress ? ' now has an IP address' : '';
}
