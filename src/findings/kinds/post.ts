import { dated, happened } from '../../base/text/dates.ts';
import { dotted, facts, present, shown, shownIfAny } from '../../base/text/phrases.ts';
import type { PostMatch } from '../../targets/posts/match-post.ts';
import type { Severity } from '../severity.ts';
import { type KindTraits, leadAndOthers, rated, WEEK } from './kind.ts';

export interface PostDetails extends PostMatch {
  /** The domain of the supplier that the post is about, where it is not about us. */
  supplier?: string;
  /** An earlier finding has the post as it was, when it named them less surely. */
  edited?: boolean;
  url?: string;
  category?: string;
  network?: string;
  victim?: string;
  actors?: string;
  excerpt?: string;
}

const OWN_STEPS = ['Tell your incident lead', 'Check the claim against your own logs'];
const SUPPLIER_STEPS = [
  'Ask a contact you know there what of yours was exposed',
  'Change the secrets you share',
  'Warn finance of forged invoices',
];

const BY_MATCH: Record<
  PostMatch['match'],
  { own: Severity; supplier: Severity; reason(term: string): string; event(name: string): string }
> = {
  'victim-domain': {
    own: 'critical',
    supplier: 'high',
    reason: (term) => `The post names ${term} as the victim`,
    event: (name) => `${name} named as the victim in a threat post`,
  },
  'victim-name': {
    own: 'high',
    supplier: 'high',
    reason: (term) => `The victim's name matches "${term}"`,
    event: (name) => `${name}: its name matches the victim's in a threat post`,
  },
  'cut-title': {
    own: 'high',
    supplier: 'medium',
    reason: (term) => `The leak site cut the title short, and what is left is the start of "${term}"`,
    event: (name) => `${name} may be the victim in a threat post whose title was cut`,
  },
  'victim-name-part': {
    own: 'medium',
    supplier: 'medium',
    reason: (term) => `"${term}" is only a part of the victim's name`,
    event: (name) => `${name}: its name is a part of the victim's in a threat post`,
  },
  text: {
    own: 'medium',
    supplier: 'low',
    reason: (term) => `The post mentions "${term}"`,
    event: (name) => `${name} mentioned in a threat post`,
  },
  'too-long': {
    own: 'medium',
    supplier: 'low',
    reason: () => 'The post is too long to be searched to its end, so it may name you or a supplier',
    event: (name) => `A threat post is too long to be searched for ${name}`,
  },
};

export const post: KindTraits<PostDetails> = {
  label: 'Threat post',
  noun: 'threat post',
  steps: ({ details }) => (details.supplier ? SUPPLIER_STEPS : OWN_STEPS),
  subjectIs: 'prose',
  newsWithinMs: WEEK,
  caseIs: 'event',

  rate({ details: { match, term, supplier, edited } }) {
    const { reason, own, supplier: ofSupplier } = BY_MATCH[match];
    const reasons = [
      ...(supplier ? [`${supplier} is a supplier`] : []),
      reason(term),
      ...(edited ? ['It was a lesser match when it was first seen'] : []),
    ];
    return rated(supplier ? ofSupplier : own, ...reasons);
  },

  caseKey: ({ vendorId, id, details: { supplier } }) => [vendorId ?? id, ...(supplier ? [supplier] : [])],

  title: ({ subject, details: { supplier } }) =>
    `Threat post${supplier ? ` on the supplier ${supplier}` : ''}: ${subject}`,

  headline(findings) {
    const { domain, details } = findings.lead;
    const name = details.supplier ? `Supplier ${shown(details.supplier, 80)}` : shown(domain, 80);
    const posts = details.edited ? { ...findings, subjects: 1 } : findings;
    return dotted(BY_MATCH[details.match].event(name), leadAndOthers(posts, 'other post'));
  },

  about: ({ details }) => details.actors,

  facts: ({ details, occurredAt }, now) =>
    facts({
      Posted: dated(occurredAt, now),
      Victim: shownIfAny(details.victim),
      Actors: shownIfAny(details.actors),
      Category: shownIfAny(details.category, 40),
      Network: shownIfAny(details.network, 40),
      Excerpt: shownIfAny(details.excerpt, 300),
      Source: details.url && `${shown(details.url, 200)} (do not open it from a work machine)`,
    }),

  tell: ({ lead: { details, occurredAt } }, now) => ({
    sentences: present(
      happened(details.actors ? `Posted by ${shown(details.actors, 60)}` : 'Posted', occurredAt, now),
    ),
  }),

  isTold: (reason) => / is a supplier$|^The post (names|is too long) /.test(reason),
};
