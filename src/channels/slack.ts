import { z } from 'zod';
import { SECOND } from '../core/time.ts';
import { defineChannel } from './channel-type.ts';
import { channelUrl, urlSecrets } from './channel-url.ts';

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
});
