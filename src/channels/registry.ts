import type { z } from 'zod';
import type { ChannelType } from './channel-type.ts';
import { consoleChannel } from './console.ts';
import { email } from './email/email.ts';
import { pagerduty } from './pagerduty.ts';
import { slack } from './slack.ts';
import { teams } from './teams.ts';
import { webhook } from './webhook.ts';

export const CHANNEL_TYPES = [slack, email, webhook, teams, pagerduty, consoleChannel] as const;

export type ChannelSettings = z.output<(typeof CHANNEL_TYPES)[number]['schema']>;

export function channelSecrets(settings: ChannelSettings): string[] {
  return [...new Set(typeOf(settings).secrets(settings))].filter(Boolean);
}

function typeOf({ type }: ChannelSettings): ChannelType {
  const found = CHANNEL_TYPES.find((candidate) => candidate.type === type);
  if (!found) throw new Error(`There is no channel type ${type}`);
  return found;
}
