import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ConfigError } from '../../src/config/config-error.ts';
import { loadConfig } from '../../src/config/load.ts';
import { folderWith, loadYaml, MINIMAL, refusal } from './workspace.ts';

describe('mistakes', () => {
  it('are all listed at once, in order, with line, key and the likely meaning', () => {
    const yaml = `api:
  key: \${MISSING_KEY}
  throtle: 5s
domains:
  - { name: example.com, tags: [client-b] }
retention: 400
channels:
  soc:
    type: console
    alerts:
      - minSeverity: hihg
    scope: { tags: [client-c] }
  pager: { type: pagerdty }`;
    expect(refusal(() => loadYaml(yaml)).split('\n  ')).toEqual([
      'The configuration has 6 mistakes:',
      'leakbell.yaml:2: api.key needs MISSING_KEY, which is not set in the environment or .env',
      'leakbell.yaml:3: api.throtle is not a known key: did you mean throttle?',
      'leakbell.yaml:6: retention needs a unit (ms, s, m, h or d), as in 5m',
      expect.stringMatching(
        /^leakbell.yaml:11: channels.soc.alerts\[0\].minSeverity .* did you mean high\?$/,
      ),
      'leakbell.yaml:12: channels.soc.scope.tags[0] is not a tag of any watched domain: did you mean client-b?',
      expect.stringMatching(/^leakbell.yaml:13: channels.pager.type .* did you mean pagerduty\?$/),
    ]);
  });

  it.each([
    ['http: { listen: 80, token: ${TOKEN} }', 'it needs quotes'],
    ['http: { listen: 80, token: short }', 'at least 16 characters'],
    ['http: { listen: 65536 }', 'must be a port'],
    ['http: { listen:80 }', 'a colon needs a space'],
    ['heartbeat: ${URL:-x}', 'there are no defaults'],
    ['heartbeat: $HEARTBEAT_URL', 'without braces'],
    ['dataDir: “data”', 'curly quotes'],
    ['ignore: [{ subject: *.example.net }]', 'put the value in quotes'],
    ['ignore: [{ reason: all }]', 'needs a kind, domain or subject'],
    ['ignore: [{ domain: example.org }]', 'not among the watched domains'],
    ['ignore: [{ kind: post, until: 2027-02-30 }]', 'a real date'],
    ['ignore: &loop [*loop]', 'refers to itself'],
    ['sources: { feed: { every: 0s } }', 'must be above 0'],
    ['retention: 6M', 'one unit'],
    ['redis: redis://:a#b@127.0.0.1', 'percent-encode'],
    ['channels: { p: { type: pagerduty, routingKey: k, digest: true } }', 'takes no digest'],
    ['channels: { c: { type: console, alerts: high } }', 'such as { minSeverity: high }'],
    ['channels: { c: { type: console, digest: { timezone: BST } } }', 'IANA time zone'],
    ['domains: [example.org]', 'repeats a key'],
    ['\tretention: 1d', 'tab'],
  ])('explain %s', (line, cause) => {
    const message = refusal(() => loadYaml(MINIMAL + line));
    expect(message).toContain('leakbell.yaml:3: ');
    expect(message).toContain(cause);
  });

  it.each([
    ['url: http://192.0.2.1', 'only on loopback'],
    ['reserve: 10', 'with its sign'],
    ['reserve: 100%', 'below 100%'],
  ])('explain api.%s', (line, cause) => {
    expect(refusal(() => loadYaml(`domains: example.com\napi:\n  key: k\n  ${line}`))).toContain(cause);
  });

  it.each([
    ['too large', '#'.repeat(1024 * 1024 + 1), 'limit of 1 MB'],
    ['too deep', `domains: ${'['.repeat(40)}${']'.repeat(40)}`, '16 levels'],
    ['too wide', Array.from({ length: 5001 }, (_, n) => `k${n}: 1`).join('\n'), '5000 keys'],
    ['UTF-16 with no BOM', Buffer.from(MINIMAL, 'utf16le'), 'save it as UTF-8'],
    ['Windows-1252', Buffer.from(`${MINIMAL}# é`, 'latin1'), 'save it as UTF-8'],
    ['a list', '- example.com', 'must hold keys'],
  ])('refuse a file that is %s', (_, content, cause) => {
    expect(refusal(() => loadYaml(content))).toContain(cause);
  });

  it('overlook the Markdown fence of a pasted example, and keep the line numbers', () => {
    const fenced = (text, language = '') => `# Pasted\n\`\`\`${language}\n${text}\n  \`\`\`\n`;
    const cwd = folderWith({
      'leakbell.yaml': fenced(`${MINIMAL}retention: \${KEEP}`, 'yaml'),
      '.env': fenced('KEEP=soon'),
    });
    expect(refusal(() => loadConfig({ env: {}, cwd }))).toMatch(/^leakbell\.yaml:5: retention must be/);
  });

  it('name a file that is missing, or that would go unread', () => {
    const cwd = folderWith({ 'leakbell.yml': MINIMAL });
    expect(refusal(() => loadConfig({ file: 'other.yaml', env: {}, cwd }))).toBe('other.yaml does not exist');
    expect(refusal(() => loadConfig({ env: {}, cwd }))).toContain('rename it');
  });

  it.each([
    'SECRET: 1',
    'SECRET',
    'redis: "SECRET',
    'redis: !SECRET',
    'redis: *SECRET',
    'redis: |SECRET',
    'redis: ${SECRET}',
    'retention: SECRET',
    'http: { SECRET }',
    'channels: { SECRET: { type: SECRET } }',
    'channels: { a: { type: slack, url: SECRET, alerts: { kinds: SECRET }, scope: { tags: SECRET } } }',
    'channels: { a: { type: email, smtp: SECRET, from: SECRET, to: SECRET } }',
    'channels: { a: { type: webhook, url: "https://a:SECRET@example.com", headers: { SECRET: [] } } }',
  ])('keep the secret out of the message for %s', (line) => {
    for (const secret of ['xK9fQ2mZ7pL4', 'wi-7f3a9c0e1b', 'opensesame']) {
      const env = secret === 'opensesame' ? { WEBHOOK_SECRET: secret } : {};
      expect(refusal(() => loadYaml(MINIMAL + line.replaceAll('SECRET', secret), env))).not.toContain(secret);
    }
  });

  it('are the only way that a damaged file fails, and hold no control characters', () => {
    const yaml = `${MINIMAL}channels:\n  a: { type: webhook, url: "https://example.com", alerts: [{ kinds: post }] }\nignore: [{ kind: post }]\n`;
    const damage = fc.constantFrom(...'\u001b\u202e\n\t:{}[]"&*!|-?#', '${', '<<: ', '__proto__: ', ': ~');
    fc.assert(
      fc.property(fc.nat(yaml.length), fc.nat(12), damage, (at, cut, inserted) => {
        try {
          loadYaml(yaml.slice(0, at) + inserted + yaml.slice(at + cut));
        } catch (error) {
          expect(error).toBeInstanceOf(ConfigError);
          expect(error.message.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
        }
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
