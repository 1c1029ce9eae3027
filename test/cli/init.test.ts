import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Writable } from 'node:stream';
import { describe, expect, it } from 'vitest';
import { CommandFailure, UsageError } from '../../src/cli/errors.ts';
import { init } from '../../src/cli/init/command.ts';
import { loadConfig } from '../../src/config/load.ts';
import { folderWith } from '../config/workspace.ts';

/** With `answers`, there is a terminal, where each is typed once its question is shown. */
async function runInit(options, { cwd, env = {}, answers }) {
  const stdin = Object.assign(new PassThrough(), { isTTY: answers !== undefined });
  let shown = '';
  const screen = new Writable({
    write(chunk, _encoding, done) {
      shown += chunk;
      if (String(chunk).endsWith(': ')) setImmediate(() => stdin.write(answers.shift()));
      done();
    },
  });
  await init(options, { stdin, stdout: screen, stderr: screen, env, cwd, color: false });
  return shown;
}

describe('init', () => {
  it('asks until each answer is usable, shows no secret, and writes a config that loads', async () => {
    const cwd = folderWith();
    const answers = [
      'co.uk',
      'WWW.Example.com',
      'slack, webhook',
      `k#e'y$1`,
      'wrong-s3cret',
      'https://example.com/s3cret',
      'https://example.org/in',
    ];
    const shown = await runInit({}, { cwd, answers: answers.map((answer) => `${answer}\r`) });

    expect(shown).toContain('public suffix');
    expect(shown).not.toMatch(/s3cret|k#e/);
    expect(statSync(join(cwd, '.env')).mode & 0o777).toBe(0o600);
    expect(readFileSync(join(cwd, 'leakbell.yaml'), 'utf8')).not.toMatch(/s3cret|k#e/);
    expect(loadConfig({ env: {}, cwd })).toMatchObject({
      apiKeys: [{ key: `k#e'y$1` }],
      domains: [{ name: 'example.com' }],
      channels: [
        { settings: { type: 'slack', url: 'https://example.com/s3cret' } },
        { settings: { type: 'webhook', secret: expect.stringMatching(/^whsec_/) } },
      ],
    });
  });

  it('writes nothing when interrupted', async () => {
    const cwd = folderWith();
    await expect(runInit({}, { cwd, answers: ['example.com\r', '\u0003'] })).rejects.toThrow(CommandFailure);
    expect(readdirSync(cwd)).toEqual([]);
  });

  it('takes flags with no terminal, and says which secrets are left to set', async () => {
    const cwd = folderWith();
    const options = {
      config: 'etc/l.yaml',
      domain: ['a.test'],
      channel: ['pagerduty'],
      emailFrom: 'bell@a.test',
      emailTo: ['a@a.test', 'b@a.test'],
    };
    expect(await runInit(options, { cwd })).toContain(
      'Set WHITEINTEL_API_KEY, SMTP_URL and PAGERDUTY_KEY in etc/.env',
    );

    const env = { WHITEINTEL_API_KEY: 'k', SMTP_URL: 'smtp://127.0.0.1', PAGERDUTY_KEY: 'p' };
    expect(loadConfig({ file: 'etc/l.yaml', env, cwd }).channels).toMatchObject([
      { settings: { to: ['a@a.test', 'b@a.test'] } },
      { routing: { alerts: [{ minSeverity: 'critical' }] } },
    ]);
  });

  it('keeps an existing .env, and all that it configured', async () => {
    const dotenv =
      'WHITEINTEL_API_KEY_FILE=key\nWHITEINTEL_API_URL=http://127.0.0.1:9\nLEAKBELL_DOMAINS=a.test\nREDIS_URL=redis://127.0.0.1\nWEBHOOK_URL=https://a.test/in\n';
    const cwd = folderWith({ '.env': dotenv, key: 'k' });
    const before = loadConfig({ env: {}, cwd });
    await runInit({}, { cwd });
    expect(readFileSync(join(cwd, '.env'), 'utf8')).toBe(dotenv);
    expect(loadConfig({ env: {}, cwd })).toEqual({
      ...before,
      fingerprint: expect.any(String),
      file: join(cwd, 'leakbell.yaml'),
      unreadVariables: [expect.stringContaining('LEAKBELL_DOMAINS')],
    });
  });

  it.each([[{}], [{ '.env': 'WHITEINTEL_API_KEY=k' }]])(
    'keeps the API address that the environment sets, beside %j',
    async (files) => {
      const cwd = folderWith(files);
      const env = { WHITEINTEL_API_KEY: 'k', WHITEINTEL_API_URL: 'http://127.0.0.1:9' };
      await runInit({ domain: ['a.test'] }, { cwd, env });
      expect(loadConfig({ env, cwd }).api.url).toBe(env.WHITEINTEL_API_URL);
    },
  );

  it.each([
    ['an existing config', { domain: ['a.test'] }, { 'leakbell.yaml': 'mine' }],
    ['no domain', {}, {}],
    ['a bad domain', { domain: ['192.0.2.1'] }, {}],
    ['an unknown channel', { domain: ['a.test'], channel: ['fax'] }, {}],
    ['a bad address', { domain: ['a.test'], emailTo: ['nobody'] }, {}],
  ])('refuses %s, and writes nothing', async (_, options, files) => {
    const cwd = folderWith(files);
    await expect(runInit(options, { cwd })).rejects.toThrow(UsageError);
    expect(readdirSync(cwd)).toEqual(Object.keys(files));
  });
});
