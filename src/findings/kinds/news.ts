import { dated, day } from '../../base/text/dates.ts';
import { dotted, facts, shown, shownIfAny } from '../../base/text/phrases.ts';
import type { KindTraits } from './kind.ts';
import { leadAndOthers, rated, WEEK } from './kind.ts';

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
  steps: () => ['Check whether the story is about you', 'If so, tell your incident lead and press contact'],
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

  cardFacts: ({ lead, subjects }, now) => (subjects === 1 ? news.facts(lead, now) : []),

  item: ({ subject, details, occurredAt }, now) => ({
    title: shown(subject),
    detail: dotted(
      occurredAt !== null && day(occurredAt, now),
      shownIfAny(details.publisher, 60),
      shownIfAny(details.url, 120),
    ),
  }),
};
