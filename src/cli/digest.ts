import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { renderText } from '../alerts/cards/text.ts';
import { backlogs } from '../alerts/outbox/outbox.ts';
import type { Context } from '../app/context.ts';
import type { Io } from '../app/io.ts';
import type { App } from '../app/wiring.ts';
import { count } from '../base/text/wording.ts';
import { digestContent } from '../reports/digest/content.ts';
import { digestChannels, previewDigest, queueAllDigests } from '../reports/digest/digests.ts';
import { describeBacklog } from './backlog.ts';
import { CommandFailure, UsageError } from './errors.ts';
import { addExamples } from './examples.ts';
import { channelNamed } from './named.ts';
import { print } from './output.ts';
import { withApp } from './with-app.ts';

interface PreviewOptions {
  channel?: string;
  html?: string;
}

export function registerDigest(program: Command, io: Io): void {
  const command = program
    .command('digest')
    .description('preview the next digest, or send it now')
    .option('--channel <name>', 'whose digest to preview (default: the first channel that has one)')
    .option('--html <file>', 'also write the preview as the email would show it')
    .addOption(new Option('--send', 'send each configured digest now').conflicts(['channel', 'html']))
    .action((options: PreviewOptions & { send?: boolean }) =>
      withApp(command, io, {}, (app) => (options.send ? send(app, io) : preview(app.context, options, io))),
    );
  addExamples(command, 'digest --html digest.html', 'digest --send');
}

async function preview(context: Context, { channel, html }: PreviewOptions, io: Io): Promise<void> {
  const chosen = channel ? channelNamed(context.channels, channel) : digestChannels(context)[0]?.channel;
  const content = digestContent(previewDigest(context, chosen), context.clock.now());
  io.stdout.write(renderText(content, io));
  if (!html) return;
  const { renderEmail } = await import('../alerts/channels/email/render.ts');
  try {
    writeFileSync(resolve(io.cwd, html), renderEmail(content).html, { mode: 0o600 });
  } catch (error) {
    throw new CommandFailure(`Cannot write the HTML: ${error instanceof Error ? error.message : error}`);
  }
}

async function send({ context, monitor }: App, io: Io): Promise<void> {
  const names = digestChannels(context).map(({ channel }) => channel.name);
  if (names.length === 0) throw new UsageError('No channel has a digest. Set "digest: true" on one.');
  queueAllDigests(context);
  await monitor.flush();
  const failed = backlogs(context).filter(({ channel }) => names.includes(channel));
  if (failed.length > 0) throw new CommandFailure(failed.map(describeBacklog).join('\n  '));
  print(io, `Sent ${count(names.length, 'digest')}.`);
}
