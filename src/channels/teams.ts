import { z } from 'zod';
import { SECOND } from '../core/time.ts';
import { defineChannel } from './channel-type.ts';
import { channelUrl, urlSecrets } from './channel-url.ts';

export const teams = defineChannel({
  type: 'teams',
  schema: z.strictObject({
    type: z.literal('teams').describe('Posts to Microsoft Teams through a workflow.'),
    url: channelUrl().describe('The URL of a Teams workflow that is started by a webhook request.'),
  }),
  audience: 'people',
  minGapMs: SECOND,
  digestByDefault: false,
  secrets: ({ url }) => urlSecrets(url),
});
