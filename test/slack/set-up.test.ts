import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { folderWith, MINIMAL } from '../config/workspace.ts';
import { pinDate } from '../support/pinned-date.ts';
import { runCommand } from '../support/rig.ts';
import { startSlackRig } from './support.ts';

const BASE = { WHITEINTEL_API_KEY: 'the-api-key', LEAKBELL_DOMAINS: 'example.com' };
const APP = {
  SLACK_BOT_TOKEN: 'xoxb-made-up',
  SLACK_APP_TOKEN: 'xapp-made-up',
  SLACK_CHANNEL: 'C0123456789',
};
const WEBHOOK = { SLACK_WEBHOOK_URL: 'https://hooks.example.com/services/made-up' };
const fromVariables = (env) => loadConfig({ env: { ...BASE, ...env }, cwd: folderWith({}) });

it('makes the channel from three variables, whose tokens are secrets', () => {
  const { channels, secrets } = fromVariables(APP);
  expect(channels).toMatchObject([{ name: 'slack', settings: { channel: 'C0123456789' } }]);
  expect(secrets).toEqual(expect.arrayContaining([APP.SLACK_BOT_TOKEN, APP.SLACK_APP_TOKEN]));
});

it("keeps a webhook working beside another program's Slack variables", () => {
  const [{ settings }] = fromVariables({ ...WEBHOOK, SLACK_CHANNEL: '#builds' }).channels;
  expect(settings).toEqual({ type: 'slack', url: WEBHOOK.SLACK_WEBHOOK_URL });
});

it.each([
  [{ SLACK_BOT_TOKEN: 'xapp-swapped' }, /SLACK_APP_TOKEN is required/],
  [{ ...APP, SLACK_BOT_TOKEN: 'xapp-swapped' }, /SLACK_BOT_TOKEN must be the app's bot token/],
  [{ ...APP, SLACK_CHANNEL: '#security' }, /SLACK_CHANNEL must be a channel's id/],
  [{ ...APP, ...WEBHOOK }, /SLACK_WEBHOOK_URL .*keep one of the two/],
])('names a mistake in the settings (%#)', (env, mistake) => {
  expect(() => fromVariables(env)).toThrow(mistake);
});

it('refuses two users with one Slack id', () => {
  const yaml = `${MINIMAL}\nusers: { one: { slack: U0123 }, two: { slack: U0123 } }`;
  expect(() => loadConfig({ env: {}, cwd: folderWith({ 'leakbell.yaml': yaml }) })).toThrow(
    'the same slack id',
  );
});

it('is offered by init, with a manifest whose scopes pass check --live, which names what is missing', async () => {
  const cwd = folderWith({});
  const { stdout } = await runCommand(cwd, ['init', '--domain', 'example.com', '--channel', 'slack-app']);
  writeFileSync(join(cwd, '.env'), '');
  expect(loadConfig({ env: { ...BASE, ...APP }, cwd }).channels[0].settings).toHaveProperty('appToken');

  const rig = await startSlackRig();
  const { verify } = rig.context.channels[0];
  const [, manifest] = /app from (.+?\.json)/.exec(stdout);
  rig.slack.scopes = JSON.parse(readFileSync(manifest, 'utf8')).oauth_config.scopes.bot;
  expect(await verify()).toEqual({ result: 'delivered' });

  rig.slack.scopes = ['chat:write', 'channels:history'];
  rig.slack.channels.set(rig.slack.settings.channel, false);
  expect((await verify()).reason).toMatch(/lacks the scope users:read and users:read.email.*invite the app/);
  expect(rig.slack.messages).toEqual([]);
});

it('takes the sample of test-channel, which has no buttons', async () => {
  const rig = await startSlackRig();
  pinDate(rig.clock.now());
  expect(await rig.cli('test-channel')).toMatchObject({ status: 0, stdout: 'soc: sent\n' });
  expect(JSON.stringify(rig.slack.messages)).toMatch(/^(?!.*action_id).*TEST/);
});
