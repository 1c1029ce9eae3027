import { hash } from 'node:crypto';
import { z } from 'zod';
import { inert } from '../../base/text/inert-text.ts';
import { isoSeconds } from '../../base/time.ts';
import type { Severity } from '../../findings/finding.ts';
import { contentOf, type PeopleNotice } from '../cards/content.ts';
import { renderText } from '../cards/text.ts';
import type { AlertNotice } from '../notice.ts';
import type { Message } from './channel.ts';
import { defineChannel, notTaken } from './channel-type.ts';
import { channelUrl } from './channel-url.ts';
import { confirmation, postJson, type ReplyRules } from './post.ts';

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
    async send(message) {
      const events = eventsOf(message);
      if (!events) return notTaken(message.notice);
      for (const event of events) {
        const outcome = await postJson(io, url, JSON.stringify({ routing_key: routingKey, ...event }), RULES);
        if (outcome.result !== 'delivered') return outcome;
      }
      return { result: 'delivered' };
    },
  }),
});

function eventsOf({ id, notice, createdAt }: Message): object[] | null {
  switch (notice.type) {
    case 'alert': {
      // An alert has no incident if it was made while the channel had another type.
      const key = notice.incident ?? id;
      // A trigger on an open incident only adds to its log, and wakes nobody.
      return [...(notice.pagesAgain ? [resolve(key)] : []), ...page(key, notice, createdAt)];
    }
    case 'acknowledged':
      return [{ event_action: 'acknowledge', dedup_key: dedupKey(notice.groupKey) }];
    case 'resolved':
      return [resolve(notice.groupKey)];
    case 'health': {
      const { state, problem, incident = problem.key } = notice;
      if (state === 'note') return null;
      return [
        state === 'ended' ? resolve(incident) : trigger(incident, notice, createdAt, 'error', 'health'),
      ];
    }
    case 'test':
      // Resolved at once, so that nobody is left with an open incident about nothing.
      return [trigger(`test-${id}`, notice, createdAt, 'info', 'test'), resolve(`test-${id}`)];
    case 'findings':
    case 'case':
    case 'updates':
    case 'baseline':
    case 'digest':
    case 'report':
    case 'health-summary':
      return null;
  }
}

/** The worst group gives the incident its severity and its link. */
function page(key: string, notice: AlertNotice, createdAt: number): object[] {
  return notice.groups.slice(0, 1).map(({ severity, kind, link }) => ({
    ...trigger(key, notice, createdAt, SEVERITIES[severity], kind),
    links: link ? [{ href: link, text: 'Open in leakbell' }] : undefined,
  }));
}

function trigger(key: string, notice: PeopleNotice, createdAt: number, severity: string, eventClass: string) {
  const content = contentOf(notice, createdAt);
  return {
    event_action: 'trigger',
    dedup_key: dedupKey(key),
    client: 'leakbell',
    payload: {
      summary: inert(content.subject, LONGEST_SUMMARY),
      source: 'leakbell',
      severity,
      class: eventClass,
      timestamp: isoSeconds(createdAt),
      custom_details: { message: renderText(content, { color: false }) },
    },
  };
}

function resolve(key: string) {
  return { event_action: 'resolve', dedup_key: dedupKey(key) };
}

function dedupKey(key: string): string {
  return Buffer.byteLength(key) <= LONGEST_KEY ? key : hash('sha256', key);
}
