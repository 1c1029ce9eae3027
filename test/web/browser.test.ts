import { createServer, request } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import axe from 'axe-core';
import { expect, it, onTestFinished } from 'vitest';
import { DAY, MINUTE, utcDay } from '../../src/base/time.ts';
import { triageHistory } from '../../src/cases/marks.ts';
import { getCase } from '../../src/cases/table.ts';
import { newestFindings } from '../../src/findings/search.ts';
import { createCertificates } from '../support/certificates.ts';
import { startRig } from '../support/rig.ts';
import { useChromium } from './chromium.ts';
import { listening, plantCases, serve, startSite, TEAM, TOKEN, tokenOf } from './site.ts';

const openPage = useChromium();

// Every step that leaves a page waits until the next has loaded, so that no later step meets a navigation.
const leave = (page, step) => Promise.all([page.waitForEvent('load'), step()]);
const follow = (target) => leave(target.page(), () => target.click());

async function signIn(page, token = TOKEN) {
  await page.getByLabel('Token').fill(token);
  await leave(page, () => page.keyboard.press('Enter'));
  await page.getByRole('button', { name: 'Sign out' }).waitFor();
}

it('signs in, triages one case and then several, and signs out by keyboard alone', async () => {
  const { rig, site } = await startSite();
  rig.vendor.data.addInfection('example.com', { logins: 3, hostname: 'PC-7' });
  await rig.sweep();
  const page = await openPage();
  const press = (key) => leave(page, () => page.keyboard.press(key));
  async function tabTo(target, key = 'Tab') {
    const found = await target.elementHandle();
    for (let tabs = 0; !(await found.evaluate((element) => element.matches(':focus-visible'))); tabs += 1) {
      expect(tabs).toBeLessThan(40);
      await page.keyboard.press(key);
    }
  }

  await page.goto(site.url);
  await page.locator('input:focus').waitFor();
  await page.keyboard.type('mistyped');
  await press('Enter');
  expect(await page.getByRole('alert').innerText()).toBe('That is not the token.');
  await page.locator('input:focus').waitFor();
  await page.keyboard.type(TOKEN);
  await press('Enter');

  await tabTo(page.getByRole('link', { name: 'Infostealer on PC-7' }));
  await press('Enter');
  await tabTo(page.getByLabel('Note', { exact: true }));
  await page.keyboard.type('Reimaged');
  await tabTo(page.getByRole('button', { name: 'Resolve', exact: true }), 'Shift+Tab');
  await press('Space');
  expect(
    newestFindings(rig.context.db, {}, 9).map(({ seq }) => triageHistory(rig.context.db, seq)),
  ).toMatchObject(Array(3).fill([{ status: 'resolved', note: 'Reimaged' }]));

  plantCases(rig, {}, {}, {});
  await tabTo(page.getByRole('link', { name: 'Cases', exact: true }));
  await press('Enter');
  await page.keyboard.press('Tab');
  expect(await page.locator(':focus').innerText()).toBe('Skip to the content');
  await page.keyboard.press('Enter');
  await page.locator('main:focus').waitFor();
  for (const name of ['C-4', 'C-2']) {
    await tabTo(page.getByLabel(`Select ${name}`));
    await page.keyboard.press('Space');
  }
  await tabTo(page.getByRole('button', { name: 'Dismiss', exact: true }));
  await press('Enter');
  expect(await page.getByRole('status').innerText()).toContain('C-4 and C-2 are now dismissed.');
  await tabTo(page.getByRole('button', { name: 'Undo' }));
  await press('Enter');
  expect(await page.locator('.rows li').count()).toBe(3);

  await tabTo(page.getByRole('button', { name: 'Sign out' }));
  await press('Enter');
  await page.goto(`${site.url}/findings`);
  expect(await page.title()).toBe('Sign in · leakbell');
});

it("follows an alert's link from another site, through a TLS proxy, with JavaScript off", async () => {
  const certificates = createCertificates();
  onTestFinished(certificates.remove);
  let upstream = '';
  const proxy = createTlsServer(certificates, (incoming, outgoing) => {
    const { host, ...headers } = incoming.headers;
    const passed = request(upstream + incoming.url, { method: incoming.method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(passed);
  });
  const publicUrl = `https://localhost:${await listening(proxy)}/leaks`;
  const rig = await startRig({ http: { listen: '0', token: TOKEN, publicUrl } });
  upstream = (await serve(rig, { publicUrl })).url;
  await rig.sweep();
  rig.vendor.data.addInfection('example.com', { logins: 1, hostname: 'PC-7' });
  await rig.sweep();
  const [{ link }] = rig.notices('chat', 'alert')[0].groups;
  const chat = createServer((_, reply) =>
    reply.setHeader('content-type', 'text/html').end(`<a href="${link}">Open</a>`),
  );
  const chatUrl = `http://127.0.0.1:${await listening(chat)}/`;

  const page = await openPage({ ignoreHTTPSErrors: true, javaScriptEnabled: false });
  const openAlert = () => page.goto(chatUrl).then(() => follow(page.getByRole('link')));
  await openAlert();
  await signIn(page);
  expect(page.url()).toBe(link);
  expect(await page.context().cookies()).toMatchObject([{ secure: true, httpOnly: true, sameSite: 'Lax' }]);

  await openAlert();
  await follow(page.getByRole('button', { name: 'Dismiss', exact: true }));
  await page.getByRole('status').waitFor();
  expect(page.url()).toBe(link);
  expect(newestFindings(rig.context.db, {}, 9)).toMatchObject([{ status: 'dismissed' }]);
});

it('keeps hostile text inert, loads nothing from elsewhere, and fits a phone', async () => {
  const hostile = `"'></textarea><img src=/planted><script>planted()</script><a href=/planted>\u202e${'W'.repeat(150)}`;
  const domain = `${'long'.repeat(12)}.example`;
  const { rig, site } = await startSite({
    domains: [{ name: domain, tags: ['client-b'] }],
    sources: { news: true },
  });
  const { data } = rig.vendor;
  const today = utcDay(rig.clock.now());
  data.addInfection(domain, {
    logins: 2,
    username: hostile,
    hostname: hostile,
    anti_virus: hostile,
    log_date: today,
  });
  data.addCombolist(domain, { username: hostile, url: 'javascript:planted()' });
  data.addBreachAccount(domain, { database_name: hostile, breach_date: today });
  data.addLookalike(domain);
  data.addPost({ victim_domain: domain, title: hostile, victim_organization: hostile });
  data.addNews({ title: `${domain} ${hostile}` });
  await rig.sweep();
  rig.app.monitor.faults.report('poll', 'bug', hostile);
  const findings = newestFindings(rig.context.db, {}, 99);
  expect(new Set(findings.map(({ kind }) => kind)).size).toBeGreaterThanOrEqual(5);
  for (const { id } of findings) await site.post(`/findings/${id}`, { finding: 'open', note: hostile });
  await site.api('/cases/C-1', { body: { owner: hostile.slice(0, 100) } });

  const page = await openPage({ viewport: { width: 375, height: 700 } });
  const [requested, complaints] = [[], []];
  page.on('request', (one) => requested.push(one.url()));
  page.on('console', (message) => complaints.push(message.text()));
  async function inspect(path) {
    await page.goto(site.url + path);
    const seen = await page.evaluate(() => ({
      // A panel clips what does not fit, which hides it as badly as sideways scrolling does.
      tooWide: [...document.querySelectorAll('html, .panel')].filter(
        (box) => box.scrollWidth > box.clientWidth,
      ).length,
      injected: document.querySelectorAll('script, main .panel:not(.sign-in) img').length,
      foreignLinks: [...document.links]
        .map((a) => a.getAttribute('href'))
        .filter((href) => !/^(\.\/($|[#a-z])|findings|cases|accounts|report)/.test(href)),
      isStyled: getComputedStyle(document.body).margin === '0px',
    }));
    expect(seen, path).toEqual({ tooWide: 0, injected: 0, foreignLinks: [], isStyled: true });
    return page.locator('main').innerText();
  }

  const typed = encodeURIComponent(hostile.slice(0, 120));
  await inspect(`/?next=${typed}`);
  await signIn(page);
  for (const path of [
    '/',
    '/cases',
    '/findings',
    ...findings.flatMap(({ id, caseId }) => [`/findings/${id}`, `/cases/C-${caseId}`]),
  ]) {
    const text = await inspect(path);
    expect(text).toContain('<img src=/planted>');
    expect(text).not.toContain('\u202e');
  }
  const { items } = (await site.api('/accounts')).json;
  for (const { account } of items)
    expect(await inspect(`/accounts/${encodeURIComponent(account)}`)).toContain('<img src=/planted>');
  await inspect('/accounts');
  await inspect(`/accounts?q=${typed}`);
  await inspect(`/findings?q=${typed}&account=${typed}`);
  await inspect(`/cases?q=${typed}&owner=${typed}`);
  await inspect(`/cases/C-1?from=${encodeURIComponent(`q=${typed}`)}`);
  expect(requested.filter((url) => !url.startsWith(site.url) || url.endsWith('/planted'))).toEqual([]);
  // Chromium reports a violation of the content security policy here.
  expect(complaints.filter((text) => !text.startsWith('Clear-Site-Data'))).toEqual([]);
  expect(await inspect(`/findings?domain=${typed}`)).toContain('That filter cannot be used');
});

it('goes Back to new counts after triage, and to the sign-in form after signing out', async () => {
  const { rig, site } = await startSite();
  plantCases(rig, { severity: 'high' }, { severity: 'high' });
  /** Answers what Back shows after `steps`. The tab is of no more use: Playwright loses track of a cached page. */
  async function backFrom(tab, steps) {
    const browser = await tab.context().newCDPSession(tab);
    const { entries, currentIndex } = await browser.send('Page.getNavigationHistory');
    await steps();
    // Unlike a script that calls `history.back`, this is answered by the browser, and not by the page that is left.
    await browser.send('Page.navigateToHistoryEntry', { entryId: entries[currentIndex].id });
    const expression = "document.querySelector('h1')?.textContent + location.search";
    // A read that the navigation cuts off is tried again.
    const read = () =>
      browser.send('Runtime.evaluate', { expression }).then(({ result }) => result.value, String);
    return { shows: (text) => expect.poll(read, { timeout: 60_000 }).toBe(text) };
  }

  const first = await openPage();
  await first.goto(site.url);
  await signIn(first);
  const overview = await backFrom(first, async () => {
    await follow(first.getByRole('link', { name: 'Breach of' }).first());
    await follow(first.getByRole('button', { name: 'Resolve', exact: true }));
  });
  await overview.shows('1 case needs action');

  const second = await first.context().newPage();
  await second.goto(`${site.url}/cases/C-1`);
  const signedOut = await backFrom(second, () => follow(second.getByRole('button', { name: 'Sign out' })));
  await signedOut.shows('leakbell?next=%2Fcases%2FC-1');
});

it('takes the second click of a double click for nothing, wherever the first has led', async () => {
  const { rig, site } = await startSite();
  plantCases(rig, {}, {}, {}, {});
  const statuses = () => [4, 3, 2, 1].map((id) => getCase(rig.context.db, id).status);
  const page = await openPage({ javaScriptEnabled: false });
  await page.goto(`${site.url}/cases/C-4?from=`);
  await signIn(page);
  const browser = await page.context().newCDPSession(page);
  await browser.send('Animation.enable');
  const button = (name) => page.getByRole('button', { name, exact: true });
  const centreOf = ({ x, y, width, height }) => [x + width / 2, y + height / 2];

  /** The next page's time is held at 350 ms, however slow this machine is, and its `second` button is clicked. */
  async function doubleClick(first, second) {
    await button(first).click({ trial: true });
    await browser.send('Animation.setPlaybackRate', { playbackRate: 0 });
    await follow(button(first));
    await page.evaluate(
      () => document.getAnimations().map((one) => Object.assign(one, { currentTime: 350 })).length,
    );
    await page.mouse.click(...centreOf(await button(second).boundingBox()));
    await browser.send('Animation.setPlaybackRate', { playbackRate: 1 });
    await button(second).click({ trial: true });
  }
  await doubleClick('Dismiss', 'Dismiss');
  expect(statuses()).toEqual(['dismissed', 'open', 'open', 'open']);
  const { x } = await button('Resolve').boundingBox();
  await doubleClick('Acknowledge', 'Resolve');
  expect(statuses()).toEqual(['dismissed', 'acknowledged', 'open', 'open']);
  expect(await button('Resolve').boundingBox()).toMatchObject({ x });
});

it('selects all but one and counts them, does nothing on Enter, and covers no case on a phone', async () => {
  const { rig, site } = await startSite(TEAM);
  plantCases(rig, ...Array(10).fill({}), { domain: 'example.org' });
  const page = await openPage({ viewport: { width: 375, height: 667 } });
  await page.goto(site.url);
  await signIn(page);
  const bottomOf = (locator) => locator.boundingBox().then(({ y, height }) => y + height);
  expect(await bottomOf(page.getByRole('navigation', { name: 'Verdicts' }))).toBeLessThan(667);

  await page.goto(`${site.url}/cases`);
  expect(await page.getByLabel('Severity').isVisible()).toBe(false);
  await follow(page.getByRole('link', { name: 'Select all 11' }));
  await page.getByLabel('Select C-10').uncheck();
  const posted = [];
  page.on('request', (one) => one.method() === 'POST' && posted.push(one.postData()));
  await page.getByLabel('Select C-11').press('Enter');
  const { nodes } = await (await page.context().newCDPSession(page)).send('Accessibility.getFullAXTree');
  const spoken = nodes.flatMap(({ role, name }) => (role?.value === 'StaticText' ? name.value : []));
  expect(spoken.map((text) => text.trim())).toEqual(expect.arrayContaining(['10', 'selected']));

  const rows = page.locator('.rows li');
  expect(await bottomOf(page.getByRole('group', { name: 'With the selected' }))).toBeLessThan(
    (await rows.first().boundingBox()).y,
  );
  expect(await bottomOf(rows.nth(2))).toBeLessThan(667);
  await follow(page.getByRole('button', { name: 'Dismiss' }));
  await page.getByText('10 cases are now dismissed').waitFor();
  expect([posted.length, await rows.getAttribute('id')]).toEqual([1, 'C-10']);
});

it('sets the age of old credits apart from their name', async () => {
  const { rig, site } = await startSite();
  rig.clock.advance(2 * DAY);
  const page = await openPage();
  await page.goto(site.url);
  await signIn(page);
  expect(await page.locator('.credit').first().innerText()).toMatch(/daily\nnot known\nLast reported 2d/);
});

it('stays signed in to two instances on one host', async () => {
  const sites = [(await startSite()).site, (await startSite()).site];
  const page = await openPage();
  for (const { url } of sites) await page.goto(url).then(() => signIn(page));
  for (const { url } of sites) {
    await page.goto(`${url}/cases`);
    expect(await page.title()).toBe('Cases: active · leakbell');
  }
});

it.each([
  [1280, 'light'],
  [375, 'dark'],
])(
  'passes an accessibility check at %i pixels in %s, with the actions before the details',
  async (width, colorScheme) => {
    const { rig, site } = await startSite({ ...TEAM, deadlines: { critical: '1ms' } });
    rig.vendor.data.addInfection('example.com', { logins: 2, log_date: utcDay(rig.clock.now()) });
    await rig.sweep();
    plantCases(rig, { severity: 'high' }, { severity: 'low', domain: 'example.org' }, {});
    await site.api('/cases/C-2', { body: { status: 'acknowledged' } });
    await site.api('/cases/C-3', { body: { status: 'resolved' } });
    rig.app.monitor.faults.report('reload', 'config', 'leakbell.yaml:3: retention needs a unit');
    rig.clock.advance(MINUTE);
    const page = await openPage({ viewport: { width, height: 720 }, colorScheme });
    async function check(path) {
      if (path) await page.goto(site.url + path);
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
      expect(
        violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        page.url(),
      ).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), page.url()).toBe(width);
    }

    await check('/');
    await signIn(page, tokenOf('analyst-1'));
    await check();
    await page.goto(`${site.url}/cases?view=all&kind=breach&select=all`);
    await page.getByText('Filters').click();
    await check();
    await check('/accounts');
    await follow(page.locator('.rows a').first());
    await page.getByRole('heading', { name: 'Timeline' }).waitFor();
    await check();
    await check('/reports');
    await page.getByLabel('Month').fill('2027-01');
    await follow(page.getByRole('button', { name: 'Show' }).first());
    await page.getByText('Exposure report from leakbell').waitFor();
    expect(await page.evaluate(() => document.styleSheets.length)).toBe(1);
    await check();
    await page.goto(`${site.url}/findings?kind=breach`);
    await follow(page.locator('.rows a').first());
    expect(await page.getByRole('link', { name: 'Back to the list' }).getAttribute('href')).toMatch(
      /^findings\?kind=breach#/,
    );
    await check();
    await page.goto(`${site.url}/cases/C-1`);
    const topOf = async (role, name) => (await page.getByRole(role, { name }).boundingBox()).y;
    const [action, details] = [
      await topOf('button', 'Acknowledge'),
      await topOf('heading', 'Accounts to reset'),
    ];
    expect(action).toBeLessThan(details);
    expect(await page.locator('main .primary').allInnerTexts()).toEqual(['Acknowledge']);
    await follow(page.getByRole('button', { name: 'Assign to me' }));
    await page.getByRole('status').waitFor();
    await check();
  },
);
