import { dated, happened } from '../../base/text/dates.ts';
import { dotted, facts, present, shown, shownIfAny } from '../../base/text/phrases.ts';
import { type KindTraits, leadAndOthers, rated, WEEK } from './kind.ts';

export interface NewsDetails {
  match: 'title' | 'summary' | 'too-long';
  term: string;
  url?: string;
  publisher?: string;
  excerpt?: string;
}

export const news: KindTraits<NewsDetails> = {
  label: 'News',
  noun: 'news article',
  steps: () => ['Check that the story is about you', 'Tell your incident lead and press contact'],
  subjectIs: 'prose',
  newsWithinMs: WEEK,
  caseIs: 'event',

  rate: ({ details: { match, term } }) =>
    match === 'too-long'
      ? rated('low', 'The article is too long to be searched to its end, so it may name you')
      : rated(match === 'title' ? 'medium' : 'low', `The ${match} mentions "${term}"`),

  caseKey: ({ vendorId, id }) => [vendorId ?? id],

  title: ({ subject }) => `In the news: ${subject}`,

  headline: (findings) =>
    dotted(`${shown(findings.lead.domain, 80)} in the news`, leadAndOthers(findings, 'other article')),

  about: ({ details }) => details.publisher,

  facts: ({ details, occurredAt }, now) =>
    facts({
      Published: dated(occurredAt, now),
      Publisher: shownIfAny(details.publisher),
      Excerpt: shownIfAny(details.excerpt, 300),
      Source: shownIfAny(details.url, 200),
    }),

  tell: ({ lead: { details, occurredAt } }, now) => ({
    sentences: present(
      happened(
        details.publisher ? `Published by ${shown(details.publisher, 60)}` : 'Published',
        occurredAt,
        now,
      ),
      details.url && `Source: ${shown(details.url, 160)}`,
    ),
  }),

  isTold: (reason) => reason.startsWith('The title mentions'),
};
