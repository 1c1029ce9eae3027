import { Writable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { onTestFinished, vi } from 'vitest';
import type { ChannelIo } from '../../../src/alerts/channels/channel.ts';
import { CHANNEL_TYPES, type ChannelSettings, createChannel } from '../../../src/alerts/channels/registry.ts';
import { NOTICE_TYPES } from '../../../src/app/notices.ts';
import { createHttp } from '../../../src/base/http/http.ts';
import { type MailboxOptions, startMailbox } from '../../support/mailbox.ts';
import { startReceiver } from '../../support/receiver.ts';

export const TOKEN = 'Zq7Tk2SecretToken9Xw4Lm8';
export const PASSWORD = 'p@ss/w#rd%Tk2Secret';

export function parseSettings(input: { type: string; [key: string]: unknown }) {
  const definition = CHANNEL_TYPES.find(({ type }) => type === input.type);
  if (!definition) throw new Error(`No channel type ${input.type}`);
  return definition.schema.safeParse(input);
}

export function settingsOf(input: Parameters<typeof parseSettings>[0]): ChannelSettings {
  const parsed = parseSettings(input);
  if (!parsed.success) throw parsed.error;
  return parsed.data;
}

export function open(input: Parameters<typeof parseSettings>[0], io: Partial<ChannelIo> = {}, env = {}) {
  const http = createHttp(env);
  onTestFinished(() => http.close());
  const clock = { now: Date.now, sleep: (ms: number) => setTimeout(ms) };
  return createChannel(settingsOf(input), NOTICE_TYPES, {
    fetch: http.fetch,
    clock,
    stdout: process.stdout,
    color: false,
    ...io,
  });
}

export async function openHttp(type: string, extra = {}, io: Partial<ChannelIo> = {}, env = {}) {
  const receiver = await startReceiver();
  onTestFinished(() => receiver.close());
  const url = `${receiver.url}/services/T0/${TOKEN}`;
  const settings = { type, url, ...(type === 'pagerduty' && { routingKey: TOKEN }), ...extra };
  return { receiver, url, channel: await open(settings, io, env) };
}

export async function openEmail(
  extra = {},
  options: MailboxOptions = { login: { user: 'mailer', pass: PASSWORD } },
) {
  const mailbox = await startMailbox(options);
  onTestFinished(() => mailbox.close());
  const settings = {
    type: 'email',
    smtp: mailbox.url,
    from: 'leakbell@example.com',
    to: 'soc@example.org',
    ...extra,
  };
  return { mailbox, channel: await open(settings) };
}

export async function openConsole(color = false) {
  const printed: string[] = [];
  const stdout = new Writable({
    write(chunk, _encoding, done) {
      printed.push(String(chunk));
      done();
    },
  });
  return { printed, stdout, channel: await open({ type: 'console' }, { stdout, color }) };
}

/** Returns a function that makes every timeout begun so far expire. */
export function controlTimeouts(): () => void {
  const controller = new AbortController();
  const spy = vi.spyOn(AbortSignal, 'timeout').mockReturnValue(controller.signal);
  onTestFinished(() => spy.mockRestore());
  return () => controller.abort(new DOMException('Timed out', 'TimeoutError'));
}
