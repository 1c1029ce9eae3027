import { hash } from 'node:crypto';
import { z } from 'zod';
import { urlSecrets } from '../../base/text/redact.ts';
import { SECOND } from '../../base/time.ts';
import { fit } from '../cards/fit.ts';
import { paragraphsOf, type Span } from '../cards/lines.ts';
import type { Content, Tone } from '../cards/model.ts';
import type { Outcome } from './channel.ts';
import { defineChannel, forPeople } from './channel-type.ts';
import { type Advice, channelUrl, confirmation, failureOf, postJson, type Reply, reasonOf } from './post.ts';

// The stated limit is 28 KB, but Teams adds to a card before it measures.
const MOST_BYTES = 20_000;

const ADVICE: Advice = {
  400: 'check that the workflow is turned on',
  401: 'copy the whole URL again, and let anyone trigger the workflow',
  403: 'let anyone trigger the workflow',
  404: 'the workflow is gone; create a new one',
};

const CONNECTOR_ADVICE: Advice = Object.fromEntries(
  [400, 401, 403, 404, 410, 413].map((status) => [
    status,
    'the connector could not post the card; create a workflow, and use its URL',
  ]),
);

/** A workflow answers with nothing, and an older connector with the number of cards that it posted. */
const TAKEN = /^(?:[1-9]\d*)?$/;

const COLORS: Record<Tone, string> = {
  critical: 'attention',
  high: 'attention',
  medium: 'warning',
  low: 'accent',
  good: 'good',
  neutral: 'default',
};

export const teams = defineChannel({
  type: 'teams',
  schema: z.strictObject({
    type: z.literal('teams').describe('Posts to Microsoft Teams through a workflow.'),
    url: channelUrl().describe('The URL of a Teams workflow that is started by a webhook request.'),
  }),
  audience: 'people',
  // 25 posts in 300 seconds. A workflow answers before it posts, so going faster would lose messages unseen.
  minGapMs: 12 * SECOND,
  digestByDefault: false,
  secrets: ({ url }) => urlSecrets(url),
  createSender: async ({ url }, io) => ({
    sharedLimit: limitOf(url),
    send: forPeople((content) => {
      const body = fit(content, render, (json) => Buffer.byteLength(json) <= MOST_BYTES);
      return postJson(io, url, body, { advice: ADVICE, confirm });
    }),
  }),
});

/**
 * Teams limits the rate of a connection, which flows share, and a URL does not say which connection its flow uses.
 * So all channels share one limit, unless their hosts show that they are in different Power Platform environments.
 */
function limitOf(url: string): string {
  const { hostname } = new URL(url);
  return hostname.endsWith('.environment.api.powerplatform.com')
    ? `teams-${hash('sha256', hostname)}`
    : 'teams';
}

/** An older connector's failures are 200s too. */
function confirm(reply: Reply): Outcome {
  const [, status] = /HTTP error ([45]\d\d)/i.exec(reply.text) ?? [];
  if (status) return failureOf({ ...reply, status: Number(status) }, CONNECTOR_ADVICE);
  if (/delivery failed/i.test(reply.text))
    return { result: 'retry', reason: reasonOf(reply, 'the connector could not reach Teams') };
  return confirmation(reply, "the reply did not confirm the card; check that url is a workflow's", TAKEN);
}

// Text runs, because a TextBlock or a FactSet would read vendor text as Markdown.
function render(content: Content): string {
  const body = paragraphsOf(content).flatMap((lines) =>
    lines.map((line, index) => ({
      type: 'RichTextBlock',
      spacing: index === 0 ? 'medium' : 'none',
      inlines: line.map(textRun),
    })),
  );
  const card = { type: 'AdaptiveCard', version: '1.4', msteams: { width: 'Full' }, body };
  return JSON.stringify({
    type: 'message',
    summary: literal(content.subject),
    attachments: [
      { contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content: card },
    ],
  });
}

function textRun({ text, style, tone, url }: Span) {
  return {
    type: 'TextRun',
    text: literal(text),
    weight: style === 'strong' ? 'bolder' : undefined,
    isSubtle: style === 'faint' && !url ? true : undefined,
    color: tone && COLORS[tone],
    selectAction: url && { type: 'Action.OpenUrl', url },
  };
}

/** Even a text run expands `{{DATE(…)}}`, and Teams looks for `<at>` tags in a card. */
function literal(text: string): string {
  return text
    .replace(/\{(?=\{)/g, '{ ')
    .replaceAll('<', '‹')
    .replaceAll('>', '›');
}
