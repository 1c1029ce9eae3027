import type { Command } from 'commander';
import type { Channel } from '../alerts/channels/channel.ts';
import { newMessageId } from '../alerts/outbox/messages.ts';
import type { Io } from '../app/io.ts';
import { openChannels, systemClock } from '../app/wiring.ts';
import { createHttp } from '../base/http/http.ts';
import { count } from '../base/text/wording.ts';
import { CommandFailure } from './errors.ts';
import { addExamples } from './examples.ts';
import { channelNamed } from './named.ts';
import { print } from './output.ts';
import { configOf } from './with-app.ts';

export function registerTestChannel(program: Command, io: Io): void {
  const command = program
    .command('test-channel [name]')
    .description('send a clearly marked sample to one channel, or to all')
    .action(async (name?: string) => {
      const config = configOf(command, io, { key: false, domains: false });
      const http = createHttp(config.env);
      const channels = await openChannels(config, io, http, systemClock);
      const chosen = name === undefined ? channels : [channelNamed(channels, name)];
      const results = await Promise.all(chosen.map((channel) => sendSample(channel, io))).finally(http.close);
      const failed = results.filter((wasSent) => !wasSent).length;
      if (failed > 0) throw new CommandFailure(`${count(failed, 'channel')} did not take the sample.`);
    });
  addExamples(command, 'test-channel', 'test-channel soc');
}

// Straight to the channel, so that a failed sample is not retried for ever from the outbox.
async function sendSample(channel: Channel, io: Io): Promise<boolean> {
  const { name } = channel;
  const outcome = await channel.send({
    id: newMessageId(),
    createdAt: systemClock.now(),
    notice: { type: 'test' },
    settledRecipients: [],
  });
  if (outcome.result === 'delivered') {
    print(io, `${name}: sent`);
    return true;
  }
  const consequence = outcome.result === 'retry' ? 'be retried' : 'be parked until you fix this';
  print(io, `${name}: FAILED: ${outcome.reason}\n  A real alert would ${consequence}.`);
  return false;
}
