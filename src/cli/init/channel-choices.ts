import type { z } from 'zod';
import { email } from '../../alerts/channels/email/email.ts';
import { smtpUrlWithoutOAuth } from '../../alerts/channels/email/smtp-url.ts';
import { pagerduty } from '../../alerts/channels/pagerduty.ts';
import { slack } from '../../alerts/channels/slack.ts';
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
  type: string;
  fields: Field[];
  /** Further lines of the channel's YAML. */
  routing: string[];
}

const SOME_ALERTS = '# alerts: { minSeverity: medium }';

export const CHANNEL_CHOICES: ChannelChoice[] = [
  {
    type: 'slack',
    fields: [
      {
        key: 'url',
        variable: 'SLACK_WEBHOOK_URL',
        question: 'Slack incoming webhook URL',
        schema: slack.schema.shape.url,
      },
    ],
    routing: [SOME_ALERTS],
  },
  {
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
    type: 'webhook',
    fields: [
      { key: 'url', variable: 'WEBHOOK_URL', question: 'Webhook URL', schema: webhook.schema.shape.url },
    ],
    routing: [],
  },
  {
    type: 'teams',
    fields: [
      { key: 'url', variable: 'TEAMS_URL', question: 'Teams workflow URL', schema: teams.schema.shape.url },
    ],
    routing: [SOME_ALERTS],
  },
  {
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
