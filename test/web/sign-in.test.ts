import { describe, expect, it } from 'vitest';
import { HOUR, MINUTE } from '../../src/base/time.ts';
import { createAttempts } from '../../src/web/auth/tokens.ts';
import { startRig } from '../support/rig.ts';
import { createVirtualClock } from '../support/virtual-clock.ts';
import { serve, TOKEN } from './site.ts';

const FINDING = '/findings/0123456789abcdef';

async function start(options = {}) {
  const rig = await startRig();
  return { rig, site: await serve(rig, options) };
}

describe('sign-in', () => {
  it('stands before every page and before triage', async () => {
    const { site } = await start();
    expect((await site.get('/')).text).toContain('name="token"');
    const replies = [await site.get(FINDING), await site.post(FINDING, { finding: 'resolved' })];
    for (const { headers } of replies)
      expect(headers.get('location')).toBe(`/?next=${encodeURIComponent(FINDING)}`);
    expect((await site.get('/findings', { headers: { cookie: 'leakbell_session=made-up' } })).status).toBe(
      303,
    );
  });

  it('takes a pasted token, and sets a cookie that holds none of it', async () => {
    const { site } = await start();
    const { headers } = await site.post('/sign-in', { token: ` ${TOKEN}\n` });
    expect(headers.get('set-cookie')).toMatch(
      /^leakbell_session_\w{8}=[\w-]{43}; Max-Age=43200; Path=\/; HttpOnly; SameSite=Lax$/,
    );
    const page = await site.get('/findings');
    expect(page.status).toBe(200);
    expect(page.headers.get('cache-control')).toBe('no-store');
    expect(page.headers.get('content-security-policy')).toMatch(/^default-src 'none'; style-src 'sha256-/);
  });

  it('leads on to its own pages only', async () => {
    const { site } = await start();
    const after = async (next) =>
      (await site.post('/sign-in', { token: TOKEN, next })).headers.get('location');
    for (const own of [
      FINDING,
      '/cases/C-12',
      '/cases?view=mine',
      '/findings/b81b1ec8',
      '/findings?q=a.user%40example.com&status=open',
    ])
      expect(await after(own)).toBe(own);
    const foreign = [
      'https://example.net/',
      '//example.net',
      '/\\example.net',
      '/findings/..//example.net',
      '/findings?\nx',
    ];
    for (const next of foreign) expect(await after(next)).toBe('/');
  });

  it('ends a session at sign-out, and after 12 hours', async () => {
    const { rig, site } = await start();
    await site.signIn();
    const cookie = site.cookie();
    await site.post('/sign-out');
    expect((await site.get('/findings', { headers: { cookie } })).status).toBe(303);

    await site.signIn();
    rig.clock.advance(12 * HOUR - 1);
    expect((await site.get('/findings')).status).toBe(200);
    rig.clock.advance(1);
    expect((await site.get('/findings')).status).toBe(303);
  });

  it('allows ten wrong tokens a minute, even at once, and leaves sessions alone', async () => {
    const { rig, site } = await start();
    await site.signIn();
    const tries = await Promise.all(
      Array.from({ length: 12 }, () => site.post('/sign-in', { token: 'mistyped' })),
    );
    expect(tries.map(({ status }) => status).sort()).toEqual([...Array(10).fill(401), 429, 429]);
    const limited = await site.signIn();
    expect([limited.status, limited.headers.get('retry-after')]).toEqual([429, '60']);
    expect((await site.get('/findings')).status).toBe(200);
    expect(rig.log()).not.toContain('mistyped');
    rig.clock.advance(MINUTE);
    expect((await site.signIn()).status).toBe(303);
  });

  it('limits one address apart from the others, and all of them together', () => {
    const attempts = createAttempts(createVirtualClock());
    for (let count = 0; count < 10; count += 1) attempts.fail('192.0.2.1');
    expect([attempts.waitMs('192.0.2.1'), attempts.waitMs('192.0.2.2')]).toEqual([MINUTE, 0]);
    for (let host = 0; host < 90; host += 1) attempts.fail(`198.51.100.${host}`);
    expect(attempts.waitMs('192.0.2.2')).toBe(MINUTE);
  });
});

describe('a form', () => {
  it('is refused from another origin, or from none', async () => {
    const { site } = await start();
    await site.signIn();
    for (const path of ['/sign-in', '/sign-out', FINDING]) {
      for (const headers of [{ origin: 'https://example.net' }, { 'sec-fetch-site': 'same-site' }, {}])
        expect((await site.post(path, { token: TOKEN }, headers)).status).toBe(403);
    }
  });

  it('is refused under a type of body that the origin check lets by', async () => {
    const { site } = await start();
    const headers = { origin: 'https://example.net', 'content-type': 'application/json' };
    expect((await site.post('/sign-in', { token: TOKEN }, headers)).status).toBe(415);
  });

  it('is read when it comes in chunks, as from some proxies', async () => {
    const { site } = await start();
    const headers = { origin: site.url, 'content-type': 'application/x-www-form-urlencoded' };
    const body = new Blob([`token=${TOKEN}`]).stream();
    expect((await site.get('/sign-in', { method: 'POST', body, headers, duplex: 'half' })).status).toBe(303);
  });

  it('is refused past 64 KiB, whether or not it states its length', async () => {
    const { site } = await start();
    const body = `token=${'x'.repeat(64 * 1024)}`;
    const headers = { origin: site.url, 'content-type': 'application/x-www-form-urlencoded' };
    for (const sent of [body, new Blob([body]).stream()]) {
      const reply = await site.get('/sign-in', { method: 'POST', body: sent, headers, duplex: 'half' });
      expect(reply).toMatchObject({ status: 413, text: 'A request may hold at most 64 KiB.\n' });
    }
  });
});

it.each(['/leaks', ''])('works under the path of publicUrl when the proxy passes on "%s"', async (passed) => {
  const { site } = await start({ publicUrl: 'https://tools.example.com/leaks' });
  expect((await site.get(`${passed}/findings`)).headers.get('location')).toBe('/leaks/?next=%2Ffindings');
  const form = { token: TOKEN, next: '/findings' };
  const { headers } = await site.post(`${passed}/sign-in`, form, { origin: 'https://tools.example.com' });
  expect(headers.get('location')).toBe('/leaks/findings');
  expect(headers.get('set-cookie')).toContain('Path=/leaks; HttpOnly; Secure');
  expect((await site.get(`${passed}/findings`)).text).toContain('<base href="/leaks/">');
});
