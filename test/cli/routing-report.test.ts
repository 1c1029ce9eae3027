import { describe, expect, it } from 'vitest';
import { routingReport } from '../../src/cli/routing-report.ts';
import { loadConfig } from '../../src/config/load.ts';
import { folderWith, loadYaml } from '../config/workspace.ts';

const report = (yaml) =>
  routingReport(loadYaml(`api: { key: k }\ndomains: [a.test, b.test]\n${yaml}`), Date.parse('2027-07-01'));
const channel = (keys) => `channels: { out: { type: console, ${keys} } }`;

describe('the routing report', () => {
  it('shows what each channel takes', () => {
    const keys =
      'scope: { domains: a.test }, alerts: [{ minSeverity: high }, { kinds: stealer }], digest: { timezone: UTC }';
    expect(report(channel(keys)).lines.map((line) => line.split(/ {2,}/))).toEqual([
      ['CHANNEL', 'TYPE', 'DOMAINS', 'ALERTS', 'DIGEST', 'HEALTH'],
      ['out', 'console', 'a.test', 'high and above; stealer', '08:00 UTC', 'no'],
    ]);
  });

  it.each([
    ['', ['No channel is configured, so alerts are only printed.']],
    [channel('alerts: { minSeverity: high }, digest: true'), []],
    [
      channel('alerts: { minSeverity: high }'),
      ['For a.test and b.test, low and medium findings reach nobody.'],
    ],
    [
      channel('alerts: false, digest: true'),
      ['For a.test and b.test, critical findings alert nobody, and wait for the digest.'],
    ],
    [channel('scope: { domains: a.test }, health: true'), ['For b.test, all findings reach nobody.']],
    [
      channel('alerts: { kinds: [stealer, combolist, breach, news] }'),
      [
        'For a.test and b.test, all findings of kind lookalike, post reach nobody.',
        'Channel out asks for news findings, but their source is off.',
      ],
    ],
    [channel('health: false'), [expect.stringContaining('No channel takes health notices')]],
    [
      'ignore: [{ kind: post, until: 2027-07-01 }, { kind: post, until: 2027-06-30 }]',
      [expect.stringContaining('No channel'), expect.stringContaining('ignore[1] ended on 2027-06-30')],
    ],
  ])('warns as it should of: %s', (yaml, warnings) => {
    expect(report(yaml).warnings).toEqual(warnings);
  });
});

describe('a variable in .env that nothing reads', () => {
  const unused = (files, env = {}) =>
    routingReport(loadConfig({ env, cwd: folderWith(files) })).warnings.flatMap(
      (warning) => /\.env:(.*) is not used/.exec(warning)?.[1] ?? [],
    );
  const dotenv = [
    'WHITEINTEL_API_KEY_FILE=key',
    'SLACK_WEBHOOK_URL=https://example.com/s3cret',
    'SLACK_WEBHOOK=https://example.com/s3cret',
    'TEAMS_URL=https://example.com/s3cret',
    'HTTPS_PROXY=http://proxy.example.com:3128',
    'LEAKBELL_DATA_DIR=data',
    'SMTP_URL=',
    'czNjcmV0czNjcmV0Zg==',
  ].join('\n');
  const never = ['3: SLACK_WEBHOOK', '4: TEAMS_URL', '8: this variable'];

  it('is named, with no config file', () => {
    expect(unused({ '.env': dotenv, key: 'k' }, { LEAKBELL_DOMAINS: 'a.test' })).toEqual(never);
  });

  it('is named when the file does not name it, even if the real environment sets it too', () => {
    const files = {
      '.env': dotenv,
      key: 'k',
      'leakbell.yaml': 'api: { key: "${WHITEINTEL_API_KEY}" }\ndomains: a.test',
    };
    expect(unused(files, { TEAMS_URL: 'https://example.org/' })).toEqual(['2: SLACK_WEBHOOK_URL', ...never]);
  });
});
