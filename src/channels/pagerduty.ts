import { z } from 'zod';
import { defineChannel } from './channel-type.ts';
import { channelUrl } from './channel-url.ts';

export const pagerduty = defineChannel({
  type: 'pagerduty',
  schema: z.strictObject({
    type: z.literal('pagerduty').describe('Opens one PagerDuty incident for each group of findings.'),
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
});
