import { hash } from 'node:crypto';
import { z } from 'zod';
import { inert } from '../../base/text/inert-text.ts';
import { isoSeconds } from '../../base/time.ts';
import type { Severity } from '../../findings/finding.ts';
import { renderText } from '../cards/text.ts';
import type { NoticeType, PagerEvent } from '../notice.ts';
import type { Message } from './channel.ts';
import { defineChannel, notTaken } from './channel-type.ts';
import { channelUrl, confirmation, postJson, type ReplyRules } from './post.ts';

const LONGEST_SUMMARY = 1024;
const LONGEST_KEY = 255;

const RULES: ReplyRules = {
  advice: { 400: 'check routingKey, and that url is in the same region as the account' },
  dropsRepeats: true,
  confirm: (reply) => confirmation(reply, 'the reply did not confirm the event; check url', /^$/),
};

const SEVERITIES: Record<Severity, string> = {
  critical: 'critical',
  high: 'error',
  medium: 'warning',
  low: 'info',
};

export const pagerduty = defineChannel({
  type: 'pagerduty',
  schema: z.strictObject({
    type: z.literal('pagerduty').describe('Opens one PagerDuty incident for each case.'),
    routingKey: z
      .string()
      .trim()
      .regex(/^\S+$/, 'must be an integration key, with no spaces')
      .describe('The integration key of an Events API v2 integration.'),
    url: channelUrl()
      .default('https://events.pagerduty.com/v2/enqueue')
      .describe('Where events go. The EU service is https://events.eu.pagerduty.com/v2/enqueue.'),
  }),
  audience: 'pager',
  minGapMs: 500,
  digestByDefault: false,
  secrets: ({ routingKey, url }) => [routingKey, url],
  createSender: async ({ routingKey, url }, io) => ({
    async send(message, type) {
      const pages = type.pages?.(message.notice, message.id);
      if (!pages) return notTaken(message.notice);
      for (const page of pages) {
        const event = eventOf(page, message, type);
        const outcome = await postJson(io, url, JSON.stringify({ routing_key: routingKey, ...event }), RULES);
        if (outcome.result !== 'delivered') return outcome;
      }
      return { result: 'delivered' };
    },
  }),
});

function eventOf(page: PagerEvent, { notice, createdAt }: Message, type: NoticeType): object {
  const event = { event_action: page.action, dedup_key: dedupKey(page.incident) };
  if (page.action !== 'trigger') return event;
  const content = type.content?.(notice, createdAt);
  if (!content) throw new Error(`A ${notice.type} notice has no words to page with`);
  return {
    ...event,
    client: 'leakbell',
    payload: {
      summary: inert(content.subject, LONGEST_SUMMARY),
      source: 'leakbell',
      severity: SEVERITIES[page.severity],
      class: page.class,
      timestamp: isoSeconds(createdAt),
      custom_details: { message: renderText(content, { color: false }) },
    },
    links: page.link ? [{ href: page.link, text: 'Open in leakbell' }] : undefined,
  };
}

function dedupKey(key: string): string {
  return Buffer.byteLength(key) <= LONGEST_KEY ? key : hash('sha256', key);
}
