import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { z } from 'zod';
import { email } from '../../alerts/channels/email/email.ts';
import { smtpUrlWithoutOAuth } from '../../alerts/channels/email/smtp-url.ts';
import { pagerduty } from '../../alerts/channels/pagerduty.ts';
import { SLACK_KEYS } from '../../alerts/channels/slack/slack.ts';
import { teams } from '../../alerts/channels/teams.ts';
import { webhook } from '../../alerts/channels/webhook.ts';

/** A config key whose value lives in `.env`. */
export interface Field {
  key: string;
  variable: string;
  question: string;
  schema: z.ZodType;
  /** Not a secret, so it may be shown as it is typed. */
  visible?: boolean;
}

export interface ChannelChoice {
  /** Of the choice, and of the channel that it makes. */
  name: string;
  type: string;
  fields: Field[];
  /** Further lines of the channel's YAML. */
  routing: string[];
  /** What must be done elsewhere before the fields can be filled in. */
  preparation?: string;
}

const PACKAGE = dirname(createRequire(import.meta.url).resolve('leakbell/package.json'));
const MANIFEST = join(PACKAGE, 'config', 'slack-app.json');
const SOME_ALERTS = '# alerts: { minSeverity: medium }';

export const CHANNEL_CHOICES: ChannelChoice[] = [
  {
    name: 'slack',
    type: 'slack',
    fields: [
      {
        key: 'url',
        variable: 'SLACK_WEBHOOK_URL',
        question: 'Slack incoming webhook URL',
        schema: SLACK_KEYS.url,
      },
    ],
    routing: [SOME_ALERTS],
  },
  {
    name: 'slack-app',
    type: 'slack',
    fields: [
      {
        key: 'token',
        variable: 'SLACK_BOT_TOKEN',
        question: "The Slack app's bot token",
        schema: SLACK_KEYS.token,
      },
      {
        key: 'appToken',
        variable: 'SLACK_APP_TOKEN',
        question: 'Its app-level token',
        schema: SLACK_KEYS.appToken,
      },
      {
        key: 'channel',
        variable: 'SLACK_CHANNEL',
        question: "The Slack channel's id",
        schema: SLACK_KEYS.channel,
        visible: true,
      },
    ],
    routing: [SOME_ALERTS, '# digest: true'],
    preparation: `Create a Slack app from ${MANIFEST}, install it, give it an app-level token with connections:write, and invite it to the channel`,
  },
  {
    name: 'email',
    type: 'email',
    fields: [
      {
        key: 'smtp',
        variable: 'SMTP_URL',
        question: 'SMTP URL, as in smtp://user:password@host:587',
        schema: smtpUrlWithoutOAuth,
      },
      {
        key: 'from',
        variable: 'EMAIL_FROM',
        question: 'Send mail from',
        schema: email.schema.shape.from,
        visible: true,
      },
      {
        key: 'to',
        variable: 'EMAIL_TO',
        question: 'Send mail to',
        schema: email.schema.shape.to,
        visible: true,
      },
    ],
    routing: [SOME_ALERTS, '# digest: { at: "08:00", timezone: Europe/Berlin }'],
  },
  {
    name: 'webhook',
    type: 'webhook',
    fields: [
      { key: 'url', variable: 'WEBHOOK_URL', question: 'Webhook URL', schema: webhook.schema.shape.url },
    ],
    routing: [],
  },
  {
    name: 'teams',
    type: 'teams',
    fields: [
      { key: 'url', variable: 'TEAMS_URL', question: 'Teams workflow URL', schema: teams.schema.shape.url },
    ],
    routing: [SOME_ALERTS],
  },
  {
    name: 'pagerduty',
    type: 'pagerduty',
    fields: [
      {
        key: 'routingKey',
        variable: 'PAGERDUTY_KEY',
        question: 'PagerDuty integration key',
        schema: pagerduty.schema.shape.routingKey,
      },
    ],
    routing: ['alerts: { minSeverity: critical }'],
  },
];
