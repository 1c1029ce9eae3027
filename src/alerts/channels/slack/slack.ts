import { z } from 'zod';
import { urlSecrets } from '../../../base/text/redact.ts';
import { SECOND } from '../../../base/time.ts';
import { defineChannel } from '../channel-type.ts';
import { channelUrl } from '../post.ts';

const API_URL = 'https://slack.com/api/';
const APP_KEYS = ['token', 'appToken', 'channel'] as const;

/** Each key, for `init` to ask for by itself. */
export const SLACK_KEYS = {
  url: channelUrl().describe('The URL of a Slack incoming webhook.'),
  token: z
    .string()
    .trim()
    .regex(/^xoxb-[\w-]+$/, "must be the app's bot token, which starts with xoxb-")
    .describe('For the app, in place of url: its bot token.'),
  appToken: z
    .string()
    .trim()
    .regex(/^xapp-[\w-]+$/, 'must be an app-level token, which starts with xapp-')
    .describe('For the app: an app-level token with connections:write.'),
  channel: z
    .string()
    .trim()
    .regex(
      /^[CG][A-Z0-9]{2,}$/,
      "must be a channel's id, such as C0123456789: Slack shows it under the channel's details",
    )
    .describe('For the app: the id of the channel that it posts in.'),
  apiUrl: channelUrl().describe(`For the app: where Slack's API is; ${API_URL} by default.`),
};

export const slack = defineChannel({
  type: 'slack',
  schema: z
    .strictObject(SLACK_KEYS)
    .partial()
    .extend({
      type: z.literal('slack').describe('Posts to a Slack channel, through a webhook or as an app.'),
    })
    .superRefine(
      (settings, context) => {
        const refuse = (key: string, message: string) =>
          context.addIssue({ code: 'custom', path: [key], message });
        const isApp = [...APP_KEYS, 'apiUrl' as const].some((key) => settings[key] !== undefined);
        if (settings.url !== undefined) {
          if (isApp)
            refuse(
              'url',
              "is for an incoming webhook, and cannot stand beside the app's settings: keep one of the two",
            );
        } else if (!isApp) refuse('url', 'is required');
        else
          for (const key of APP_KEYS) if (settings[key] === undefined) refuse(key, 'is required for the app');
      },
      // Also beside other mistakes, so that all are listed at once.
      { when: () => true },
    ),
  audience: 'people',
  minGapMs: SECOND,
  digestByDefault: false,
  secrets: ({ url, token = '', appToken = '' }) => [...(url ? urlSecrets(url) : []), token, appToken],
  async createSender({ url = '', token, appToken, channel, apiUrl = API_URL }, io) {
    return token && appToken && channel
      ? (await import('./app.ts')).createAppSender({ token, appToken, channel, apiUrl }, io)
      : (await import('./webhook.ts')).createWebhookSender(url, io);
  },
});
