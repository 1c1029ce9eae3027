import type { z } from 'zod';
import { inert } from '../../base/text/inert-text.ts';
import { createRedactor } from '../../base/text/redact.ts';
import { type NoticeTypes, typeOfNotice } from '../notice.ts';
import type { Channel, ChannelIo, Outcome } from './channel.ts';
import { type ChannelType, notBuilt } from './channel-type.ts';
import { consoleChannel } from './console.ts';
import { email } from './email/email.ts';
import { pagerduty } from './pagerduty.ts';
import { slack } from './slack/slack.ts';
import { teams } from './teams.ts';
import { webhook } from './webhook.ts';

const LONGEST_REASON = 400;

export const CHANNEL_TYPES = [slack, email, webhook, teams, pagerduty, consoleChannel] as const;

export type ChannelSettings = z.output<(typeof CHANNEL_TYPES)[number]['schema']>;

export function channelSecrets(settings: ChannelSettings): string[] {
  return [...new Set(typeOf(settings).secrets(settings))].filter(Boolean);
}

export async function createChannel(
  settings: ChannelSettings,
  notices: NoticeTypes,
  io: ChannelIo,
): Promise<Omit<Channel, 'name' | 'routing'>> {
  const { audience, minGapMs, createSender } = typeOf(settings);
  const { send, verify, ...traits } = await createSender(settings, io);
  const redact = createRedactor(channelSecrets(settings));

  async function settle(attempt: Promise<Outcome>): Promise<Outcome> {
    const outcome = await attempt.catch(notBuilt);
    if (outcome.result === 'delivered') return outcome;
    // Secrets go before clipping, which could leave half of one, and again once invisible characters are gone.
    return { ...outcome, reason: inert(redact(inert(redact(outcome.reason))), LONGEST_REASON) };
  }

  return {
    audience,
    minGapMs,
    ...traits,
    send: (message) => settle(send(message, typeOfNotice(notices, message.notice))),
    verify: verify && (() => settle(verify())),
  };
}

function typeOf({ type }: ChannelSettings): ChannelType {
  const found = CHANNEL_TYPES.find((candidate) => candidate.type === type);
  if (!found) throw new Error(`There is no channel type ${type}`);
  return found;
}
