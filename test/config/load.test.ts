import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../src/base/time.ts';
import { loadConfig } from '../../src/config/load.ts';
import { folderWith, loadYaml, MINIMAL, refusal } from './workspace.ts';

const loadDomains = (domains) => loadYaml(`api: { key: k }\ndomains: ${JSON.stringify(domains)}`).domains;
const routingOf = (keys) =>
  loadYaml(`api: { key: k }
domains: [example.com, { name: example.org, tags: client-b }, example.net]
channels: { out: { type: console, ${keys} } }`).channels[0].routing;

describe('a config file', () => {
  it('needs only a key and a domain', () => {
    expect(loadYaml(MINIMAL, { XDG_STATE_HOME: '/state' })).toMatchObject({
      dataDir: '/state/leakbell',
      redis: null,
      api: { throttleMs: 5000, reserve: 0.1, probe: true },
      apiKeys: [{ key: 'the-api-key', quota: {} }],
      channels: [
        {
          name: 'console',
          settings: { type: 'console' },
          routing: { scope: null, alerts: [{}], digest: null, health: true },
        },
      ],
      retentionMs: 400 * DAY,
      http: null,
    });
  });

  it('reads the same with a BOM, CRLF, no-break spaces and empty sections', () => {
    const saved = `\uFEFF${MINIMAL}channels:\nignore:\n`.replaceAll('\n', '\r\n').replaceAll(' ', '\u00A0');
    expect({ ...loadYaml(saved), file: null }).toEqual({ ...loadYaml(MINIMAL), file: null });
  });

  it('reads the same from UTF-16, as Windows PowerShell writes it', () => {
    const saved = Buffer.from(`\uFEFF${MINIMAL}`, 'utf16le');
    expect({ ...loadYaml(saved), file: null }).toEqual({ ...loadYaml(MINIMAL), file: null });
  });

  it('resolves paths from the file, not the current folder', () => {
    const cwd = folderWith({ 'etc/l.yaml': `${MINIMAL}dataDir: data\npeopleFile: ~/people.csv` });
    expect(loadConfig({ file: 'etc/l.yaml', env: { HOME: '/home/bell' }, cwd })).toMatchObject({
      dataDir: join(cwd, 'etc/data'),
      peopleFile: '/home/bell/people.csv',
    });
  });

  it.each(['007', '1e5', 'true', '0x1F'])('keeps the secret %s as typed', (key) => {
    expect(loadYaml(`api: { key: ${key} }\ndomains: example.com`).apiKeys[0].key).toBe(key);
  });

  it('gives variables the type that their key wants', () => {
    const yaml = 'api: { key: k, probe: "${P}", throttle: 0ms, quota: { daily: "${Q}" } }\ndomains: ${D}';
    const config = loadYaml(yaml, { P: 'False', Q: ' 500\n', D: 'a.test, b.test' });
    expect(config.api).toMatchObject({ probe: false, throttleMs: 0 });
    expect(config.apiKeys).toMatchObject([{ quota: { daily: 500 } }]);
    expect(config.domains.map(({ name }) => name)).toEqual(['a.test', 'b.test']);
  });

  it('shares settings through anchors', () => {
    const yaml = `${MINIMAL}channels:\n  a: &quiet { type: console, alerts: false }\n  b: { <<: *quiet, health: false }`;
    expect(loadYaml(yaml).channels[1].routing).toMatchObject({ alerts: [], health: false });
  });

  it('lists only the sources that are on', () => {
    const { sources } = loadYaml(`${MINIMAL}sources: { stealer: { every: 1.5m }, feed: false, news: yes }`);
    expect(Object.keys(sources)).toEqual(['stealer', 'combolist', 'breaches', 'lookalikes', 'news']);
    expect(sources).toMatchObject({ stealer: { everyMs: 1.5 * MINUTE }, news: { everyMs: HOUR } });
  });

  it.each([
    ['8080', '127.0.0.1', 8080],
    ['0.0.0.0:0', '0.0.0.0', 0],
    ['"[::1]:80"', '::1', 80],
  ])('listens on %s', (listen, host, port) => {
    expect(loadYaml(`${MINIMAL}http:\n  listen: ${listen}`).http).toEqual({
      host,
      port,
      oidc: null,
      publicUrl: null,
    });
  });

  it.each(['2027-06-30', '2027/06/30'])('keeps an ignore rule through the whole of %s', (until) => {
    expect(
      loadYaml(`${MINIMAL}ignore: { kind: Post, domain: WWW.example.com, until: ${until} }`).ignore,
    ).toEqual([{ kind: 'post', domain: 'example.com', expiresAt: Date.parse('2027-07-01T00:00:00Z') }]);
  });

  it('lets a command do without the key or the domains', () => {
    const cwd = folderWith({ 'leakbell.yaml': 'api:\n  key: ${UNSET}' });
    expect(loadConfig({ env: {}, cwd, needs: { key: false, domains: false } })).toMatchObject({
      apiKeys: [{ key: '' }],
      domains: [],
    });
    expect(refusal(() => loadConfig({ env: {}, cwd, needs: { domains: false } }))).toContain('needs UNSET');
  });

  it('collects every secret for the logs to hide', () => {
    const { secrets } = loadYaml(
      `${MINIMAL}redis: redis://:r%40dis@127.0.0.1
heartbeat: https://example.com/beat
http: { listen: 0, token: a-token-of-some-length }
channels: { soc: { type: slack, url: "https://example.com/hook" } }`,
      { HTTPS_PROXY: 'http://user:pr#xy@192.0.2.1:3128' },
    );
    expect(secrets).toEqual(
      expect.arrayContaining([
        'the-api-key',
        'r%40dis',
        'r@dis',
        'https://example.com/beat',
        'a-token-of-some-length',
        'https://example.com/hook',
        'pr#xy',
      ]),
    );
  });
});

describe('domains', () => {
  it('are one domain however they are typed', () => {
    const typed = [
      'Example.COM',
      'https://www.example.com/login?a=b@c',
      '@example.com',
      'example.com.',
      ' example.com:443',
    ];
    expect(
      loadDomains([...typed, 'Bücher.example', 'xn--bcher-kva.example']).map(({ name }) => name),
    ).toEqual(['example.com', 'xn--bcher-kva.example']);
  });

  it.each(['vpn.example.com', 'client.example', 'a.test', 'example.github.io', 'www.example'])(
    'keep %s',
    (name) => {
      expect(loadDomains([name])[0].name).toBe(name);
    },
  );

  it('merge the settings of repeated entries', () => {
    const entries = [
      { name: 'example.com', tags: ['a'], keywords: 'Example, Inc' },
      { name: 'www.example.com', tags: 'a, b', loginHosts: 'https://www.example.net/sso' },
    ];
    expect(loadDomains(entries)).toEqual([
      {
        name: 'example.com',
        tags: ['a', 'b'],
        keywords: ['Example, Inc'],
        loginHosts: ['www.example.net'],
        owners: expect.anything(),
      },
    ]);
  });

  it.each([
    ['co.uk', 'public suffix'],
    ['192.0.2.1', 'IP address'],
    ['http://[2001:db8::1]:80/', 'IP address'],
    ['*.example.com', 'wildcard'],
    ['a.user@example.com', 'is an address'],
    ['example.com example.org', 'one domain'],
    ['example..com', 'not a domain name'],
  ])('refuse %s', (name, reason) => {
    expect(refusal(() => loadDomains([name]))).toContain(reason);
  });
});

describe('routing', () => {
  it('resolves tags and domains to one scope, and takes no health notices', () => {
    expect(routingOf('scope: { tags: Client-B, domains: Example.NET }')).toMatchObject({
      scope: ['example.org', 'example.net'],
      health: false,
    });
  });

  it.each([
    ['false', []],
    ['{ minSeverity: HIGH, kinds: stealer }', [{ minSeverity: 'high', kinds: ['stealer'] }]],
    ['[{ minSeverity: high }, { kinds: [post] }]', [{ minSeverity: 'high' }, { kinds: ['post'] }]],
  ])('reads alerts: %s', (alerts, filters) => {
    expect(routingOf(`alerts: ${alerts}`).alerts).toEqual(filters);
  });

  it('reads a digest time with one digit for the hour', () => {
    expect(routingOf('digest: { at: 7:30, timezone: europe/berlin }').digest).toEqual({
      at: '07:30',
      timezone: 'Europe/Berlin',
    });
  });

  it.each(['scope: ', 'scope: {}', 'scope: { tags: [] }'])('never takes "%s" for all domains', (scope) => {
    expect(refusal(() => routingOf(scope))).toContain('channels.out.scope');
  });
});
