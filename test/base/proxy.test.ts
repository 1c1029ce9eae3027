import { execFile } from 'node:child_process';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { createHttp } from '../../src/base/http/http.ts';
import { describeNetworkFailure } from '../../src/base/http/network-failure.ts';
import { noProxyList, proxySetting } from '../../src/base/http/proxy.ts';
import { proxyReport } from '../../src/cli/check.ts';
import { loadConfig } from '../../src/config/load.ts';
import { folderWith, loadYaml, MINIMAL, refusal } from '../config/workspace.ts';
import { startProxy, startSocksProxy } from '../support/proxy.ts';
import { type Receiver, startReceiver } from '../support/receiver.ts';

async function started(starting) {
  const server = await starting;
  onTestFinished(server.close);
  return server;
}

function fetcher(env) {
  const { fetch, close } = createHttp(env);
  onTestFinished(close);
  return fetch;
}

describe('the route of a request', () => {
  let target: Receiver;
  beforeAll(async () => {
    target = await startReceiver();
  });
  afterAll(() => target.close());

  const leakbell = (url, env) => fetcher(env)(url).then((reply) => reply.text(), String);
  const curl = (url, env) =>
    new Promise((resolve, reject) =>
      execFile(
        'curl',
        ['--disable', '--silent', url],
        { env: { ...env, PATH: process.env.PATH } },
        (error) => (error?.code === 'ENOENT' ? reject(error) : resolve()),
      ),
    );

  /** In `variables`, {A} and {B} stand for two proxies, and {PORT} for the port of the target. */
  async function routeOf(client, origin, variables) {
    const proxies = { A: await started(startProxy()), B: await started(startProxy()) };
    const values = { A: new URL(proxies.A.url).host, B: new URL(proxies.B.url).host, PORT: target.port };
    const env = JSON.parse(JSON.stringify(variables).replace(/\{(A|B|PORT)\}/g, (_, name) => values[name]));
    await client(`${origin}:${target.port}/`, env);
    const [name, proxy] = Object.entries(proxies).find(([, { logins }]) => logins.length > 0) ?? [];
    if (!proxy) return 'direct';
    const [login] = proxy.logins;
    return `${name} ${proxy.tunnels.length > 0 ? 'tunnels' : 'forwards'}${login && ` for ${login}`}`;
  }

  const [HTTP, HTTPS, NAMED] = ['http://127.0.0.1', 'https://127.0.0.1', 'http://localhost'];
  const except = (NO_PROXY) => ({ http_proxy: 'http://{A}', NO_PROXY });

  it.each([
    [HTTP, { http_proxy: 'http://{A}' }, 'A forwards'],
    [HTTP, { http_proxy: '{A}' }, 'A forwards'],
    [HTTP, { http_proxy: 'HTTP://{A}/' }, 'A forwards'],
    [HTTP, { HTTPS_PROXY: '{A}' }, 'direct'],
    [HTTP, { http_proxy: '', ALL_PROXY: '{A}' }, 'A forwards'],
    [HTTP, { http_proxy: '{B}', HTTP_PROXY: '{A}' }, 'B forwards'],
    [HTTP, { http_proxy: 'svc:p%40ss:1@{A}' }, 'A forwards for svc:p@ss:1'],
    [HTTPS, { HTTPS_PROXY: '{A}' }, 'A tunnels'],
    [HTTPS, { https_proxy: '', HTTPS_PROXY: '{A}' }, 'A tunnels'],
    [HTTPS, { https_proxy: '{B}', HTTPS_PROXY: '{A}' }, 'B tunnels'],
    [HTTPS, { HTTPS_PROXY: '{A}', HTTP_PROXY: '{B}', ALL_PROXY: '{B}' }, 'A tunnels'],
    [HTTPS, { all_proxy: '{B}', ALL_PROXY: '{A}' }, 'B tunnels'],
    [HTTPS, { http_proxy: '{A}' }, 'direct'],
    [HTTPS, { https_proxy: 'http://CORP%5Csvc:50%off@{A}' }, 'A tunnels for CORP\\svc:50%off'],
    [HTTPS, { https_proxy: 'http://token@{A}' }, 'A tunnels for token:'],
    [HTTP, { ...except('*'), no_proxy: '' }, 'direct'],
    [HTTP, { ...except('*'), no_proxy: 'example.org' }, 'A forwards'],
    [HTTP, except('example.org,*'), 'A forwards'],
    [HTTP, except('example.org , 127.0.0.1'), 'direct'],
    [HTTP, except('10.0.0.0/8,127.0.0.0/8'), 'direct'],
    [HTTP, except('127.9.9.9/8'), 'direct'],
    [HTTP, except('127.0.0.2/31,127.0.0.1/33,0.0.1,localhost'), 'A forwards'],
    [NAMED, except('.LOCALHOST.'), 'direct'],
    [NAMED, except('host,127.0.0.0/8'), 'A forwards'],
  ])("is curl's: %s with %j", async (origin, variables, route) => {
    expect(await routeOf(curl, origin, variables)).toBe(route);
    expect(await routeOf(leakbell, origin, variables)).toBe(route);
  });

  it.each([
    [HTTP, { HTTP_PROXY: '{A}' }, 'A forwards'],
    [HTTPS, { HTTP_PROXY: '{A}' }, 'A tunnels'],
    [HTTPS, { HTTPS_PROXY: ' http://svc:p@ss/w#rd@{A} ' }, 'A tunnels for svc:p@ss/w#rd'],
    [HTTP, except('127.0.0.1:{PORT}'), 'direct'],
    [HTTP, except('127.0.0.1:1'), 'A forwards'],
    [NAMED, except('*.localhost'), 'direct'],
  ])('also follows what curl ignores: %s with %j', async (origin, variables, route) => {
    expect(await routeOf(leakbell, origin, variables)).toBe(route);
  });
});

it.each([
  ['example.com', 'https://siem.EXAMPLE.com./', true],
  ['example.com', 'https://notexample.com/', false],
  ['example.com:443', 'https://example.com/', true],
  ['exämple.test', 'https://exämple.test/', true],
  ['.', 'https://example.com/', false],
  ['2001:db8::/32', 'https://[2001:db8:1::7]/', true],
  ['2001:db8::/48', 'https://[2001:db8:1::7]/', false],
  ['2001:db8:0::7', 'https://[2001:db8::7]:8443/', true],
  ['[2001:db8::7]:8443', 'https://[2001:db8::7]:8443/', true],
  ['::/0', 'https://192.0.2.7/', false],
  ['192.0.2.0/x,192.0.2.0/-1,/8', 'https://192.0.2.7/', false],
])('NO_PROXY=%s exempts %s: %s', (NO_PROXY, url, isExempt) => {
  expect(noProxyList({ NO_PROXY })(new URL(url))).toBe(isExempt);
});

describe('plain http through a proxy', () => {
  it("arrives whole, without the proxy's login, and a refusal in JSON is the server's", async () => {
    const [proxy, target] = await Promise.all([started(startProxy()), started(startReceiver())]);
    const fetch = fetcher({ http_proxy: proxy.url.replace('//', '//svc:hunter2@') });
    target.replyNext({ status: 403, headers: { 'content-type': 'application/json' }, body: '{}' });
    const { status } = await fetch(`${target.url}/in?sig=1`, { method: 'POST', body: 'an alert' });
    expect(status).toBe(403);
    expect(target.requests).toMatchObject([
      { path: '/in?sig=1', body: 'an alert', headers: { host: new URL(target.url).host } },
    ]);
  });

  it.each([
    [403, 'the proxy refused the request (HTTP 403)'],
    [407, 'the proxy wants a login'],
  ])("names the proxy's %i each time", async (refuseWith, words) => {
    const [proxy, target] = await Promise.all([
      started(startProxy({ refuseWith })),
      started(startReceiver()),
    ]);
    const fetch = fetcher({ http_proxy: proxy.url });
    for (const body of ['one', 'two', 'three'])
      expect(await fetch(target.url, { method: 'POST', body }).catch(describeNetworkFailure)).toContain(
        words,
      );
  });
});

it.each(['socks5', 'socks5h'])('goes through a %s proxy, with its login', async (scheme) => {
  const [proxy, target] = await Promise.all([started(startSocksProxy()), started(startReceiver())]);
  const reply = await fetcher({ ALL_PROXY: `${scheme}://svc:p%40ss@${proxy.host}` })(target.url);
  expect([await reply.text(), proxy.logins]).toEqual(['ok', ['svc:p@ss']]);
});

describe('a proxy variable', () => {
  it.each([
    ['proxy.example.com', 'http://proxy.example.com:1080/'],
    ['proxy.example.com:80', 'http://proxy.example.com/'],
    ['http://proxy.example.com', 'http://proxy.example.com/'],
    ['[2001:db8::7]:3128', 'http://[2001:db8::7]:3128/'],
  ])('%s means %s', (HTTPS_PROXY, href) => {
    expect(proxySetting({ HTTPS_PROXY }, 'https:').server.url.href).toBe(href);
  });

  it.each([
    ['socks4://svc:hunter2@proxy.example.com', 'must start with http://'],
    ['http://svc:hunter2@', 'must name a host and port'],
    ['http://svc:hunter2', 'must name a host and port'],
    ['svc:hunter2@proxy.example.com:99999', 'must name a host and port'],
    ['http:/proxy.example.com:3128', 'must name a host and port'],
    ['"http://proxy.example.com:3128"', 'must name a host and port'],
  ])('%s is a mistake, which does not quote it', (ALL_PROXY, words) => {
    const message = refusal(() => loadYaml(MINIMAL, { ALL_PROXY }));
    expect(message).toMatch(new RegExp(`^ALL_PROXY ${words}[^\n]*$`));
    expect(message).not.toContain('hunter2');
  });

  it('is found in .env, by its line', () => {
    const cwd = folderWith({ 'leakbell.yaml': MINIMAL, '.env': '\nhttps_proxy=ftp://proxy.example.com' });
    expect(refusal(() => loadConfig({ env: {}, cwd }))).toMatch(/^\.env:2: https_proxy must/);
  });

  it('gives up its password in every spelling', () => {
    const { secrets } = loadYaml(MINIMAL, { all_proxy: 'svc:p%40ss@proxy.example.com:3128' });
    expect(secrets).toEqual(expect.arrayContaining(['p%40ss', 'p@ss', btoa('svc:p@ss')]));
  });

  it('is named by `check`, with a warning if https is left out', () => {
    expect(proxyReport({ http_proxy: 'proxy.example.com' })).toEqual({
      lines: ['Proxy:   none for https, http_proxy for plain http'],
      warnings: [expect.stringContaining('Set HTTPS_PROXY too')],
    });
    expect(proxyReport({ HTTP_PROXY: 'proxy.example.com' }).warnings).toEqual([]);
  });
});
