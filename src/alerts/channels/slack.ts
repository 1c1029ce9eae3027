import type { KnownBlock } from '@slack/types';
import type { FetchFunction } from '@slack/webhook';
import { z } from 'zod';
import { urlSecrets } from '../../base/text/redact.ts';
import { SECOND } from '../../base/time.ts';
import { fit } from '../cards/fit.ts';
import { type Paragraph, paragraphsOf, type Span } from '../cards/lines.ts';
import type { Content, Tone } from '../cards/model.ts';
import { defineChannel, forPeople } from './channel-type.ts';
import {
  type Advice,
  channelUrl,
  confirmation,
  outcomeOf,
  type Reply,
  type ReplyRules,
  readReply,
  TIMEOUT,
  unreachable,
} from './post.ts';

const MOST_BLOCKS = 50;
const LONGEST_SECTION = 3000;
// Slack publishes no limit for a whole message. This is about as much as anybody reads.
const LONGEST_MESSAGE = 12_000;

const ADVICE: Advice = {
  403: 'check the webhook URL, and that the app may post in the channel',
  404: 'the webhook or its channel is gone; create a new webhook',
  410: 'the channel is archived; create a webhook for another',
};

const RULES: ReplyRules = {
  advice: ADVICE,
  confirm: (reply) =>
    confirmation(reply, 'the reply was not Slack\'s "ok"; check that url is an incoming webhook'),
};

const MARKS: Record<Tone, string> = {
  critical: '🔴',
  high: '🟠',
  medium: '🟡',
  low: '🔵',
  good: '🟢',
  neutral: '⚪',
};

export const slack = defineChannel({
  type: 'slack',
  schema: z.strictObject({
    type: z.literal('slack').describe('Posts to a Slack channel.'),
    url: channelUrl().describe('The URL of a Slack incoming webhook.'),
  }),
  audience: 'people',
  minGapMs: SECOND,
  digestByDefault: false,
  secrets: ({ url }) => urlSecrets(url),
  async createSender({ url }, io) {
    const { IncomingWebhook } = await import('@slack/webhook');
    return {
      send: forPeople(async (content) => {
        // The library takes any 2xx for success, drops Retry-After and reads a body of any length. So its
        // `fetch` reads the reply, and that is what is judged. Its own retries stay off: the outbox has them.
        let reply: Reply | undefined;
        const fetch: FetchFunction = async (target, request) => {
          const response = await io.fetch(target, { ...request, body: String(request?.body) });
          reply = await readReply(response, RULES, io.clock.now());
          return new Response(reply.text || null, { status: reply.status });
        };
        const webhook = new IncomingWebhook(url, { fetch, timeout: TIMEOUT });
        const error = await webhook.send(fit(content, render, fits)).catch((thrown: unknown) => thrown);
        return reply ? outcomeOf(reply, RULES) : unreachable(error);
      }),
    };
  },
});

function render(content: Content) {
  return {
    text: escapeEntities(content.subject),
    // `text` is only the notification, and unlike a block it has no `verbatim`.
    mrkdwn: false,
    blocks: paragraphsOf(content)
      .flatMap(sectionTexts)
      .map((text): KnownBlock => ({ type: 'section', text: { type: 'mrkdwn', text, verbatim: true } })),
    // Or Slack would fetch whatever it takes for a link.
    unfurl_links: false,
    unfurl_media: false,
  };
}

function fits({ blocks }: ReturnType<typeof render>): boolean {
  return blocks.length <= MOST_BLOCKS && JSON.stringify(blocks).length <= LONGEST_MESSAGE;
}

/** One section, unless escaping has made the paragraph too long for one. */
function sectionTexts(paragraph: Paragraph): string[] {
  const lines = paragraph.map((line) => line.map(mrkdwn).join(''));
  const whole = lines.join('\n');
  return whole.length <= LONGEST_SECTION ? [whole] : lines;
}

function mrkdwn({ text, style, tone, url }: Span): string {
  const literal = escapeEntities(withoutFormatting(text));
  if (url) return `<${escapeEntities(url).replaceAll('|', '%7C')}|${literal}>`;
  return `${tone ? `${MARKS[tone]} ` : ''}${style === 'strong' ? `*${literal}*` : literal}`;
}

function escapeEntities(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/**
 * mrkdwn has no escape for its marks, so they become characters that look alike. An underscore inside
 * a word formats nothing and stays, so that usernames can be copied. Code spans keep `:a:` from turning
 * part of an IPv6 address into an emoji.
 */
function withoutFormatting(text: string): string {
  return text
    .replaceAll('*', '∗')
    .replaceAll('~', '∼')
    .replaceAll('`', 'ˋ')
    .replace(/(?<![A-Za-z0-9])_/g, 'ˍ')
    .replace(/\S+/g, (word) => (/:[\w+-]+:/.test(word) ? `\`${word}\`` : word));
}
