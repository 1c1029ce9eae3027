// Remakes the pictures in docs/images from the demo's data: npx tsx scripts/screenshots.ts

import { renderEmail } from '../src/alerts/channels/email/render.ts';
import { DAY, MINUTE, utcDay } from '../src/base/time.ts';
import { listCases } from '../src/cases/queries.ts';
import { triage } from '../src/cases/triage.ts';
import { DEMO_ACCOUNTS, DEMO_DOMAINS, demoSettings, plantHistory, plantNews } from '../src/cli/demo/data.ts';
import { demoUsers, plantWork } from '../src/cli/demo/team.ts';
import { siteOf } from '../src/cli/listen.ts';
import { digestContent } from '../src/reports/digest/content.ts';
import { previewDigest } from '../src/reports/digest/digests.ts';
import { startDirectory } from '../src/simulator/directories/stand-in.ts';
import { operator } from '../src/targets/actor.ts';
import { startWebServer } from '../src/web/server.ts';
import { openRig } from '../test/support/rig.ts';
import { launchChromium } from '../test/web/chromium.ts';

/** New combolist logins on each day before the demo's news, so that the trend has something to show. */
const TRICKLE = [2, 0, 1, 3, 0, 0, 4, 1, 2, 0, 7, 3, 1, 0, 2, 5, 0, 1, 1, 0, 9, 4, 2, 0, 1, 3, 0, 2];

const imagePath = (name: string) => new URL(`../docs/images/${name}.png`, import.meta.url).pathname;

// The digest is shown in the local time zone.
process.env.TZ = 'UTC';
const users = demoUsers();
const directory = await startDirectory({ type: 'entra', users: DEMO_ACCOUNTS, now: () => rig.clock.now() });
const rig = await openRig(
  {
    domains: [],
    ...demoSettings(directory.settings),
    users,
    channels: { out: { type: 'console' } },
  },
  { watchlist: DEMO_DOMAINS },
  Date.parse('2027-02-02T05:00:00Z'),
  { fast: true },
);
const { vendor, clock, context } = rig;
plantHistory(vendor, clock.now());
for (const logins of TRICKLE) {
  await rig.run(DAY, 30 * MINUTE);
  for (let login = 0; login < logins; login += 1)
    vendor.data.addCombolist('example.org', { log_date: utcDay(clock.now()) });
}
await rig.run(DAY, 5 * MINUTE);
const earlier = [...listCases(context, operator(), { baseline: false })].slice(3);
triage(context, operator('analyst-2'), {
  targets: earlier.map(({ id }) => ({ caseId: id })),
  status: 'resolved',
});
const morning = Date.parse(`${utcDay(clock.now())}T08:00:00Z`);
await rig.run(morning - 25 * MINUTE - clock.now());
plantNews(vendor, clock.now());
await rig.sweep();
await rig.run(morning - clock.now());
await plantWork(context);

const web = await startWebServer(siteOf(rig.app), { host: '127.0.0.1', port: 0 });
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1240, height: 600 } });
  await page.goto(web.url);
  await page.getByLabel('Token').fill(users['analyst-1'].token);
  await page.getByRole('button', { name: 'Sign in' }).click();
  async function capture(name: string, heading: string): Promise<void> {
    await page.getByRole('heading', { name: heading, exact: true }).waitFor();
    await page.mouse.move(0, 0);
    await page.screenshot({ path: imagePath(name), fullPage: name === 'overview' });
  }
  await capture('overview', 'Organisations');
  await page.setViewportSize({ width: 1240, height: 860 });
  await page.getByRole('link', { name: 'Cases', exact: true }).click();
  await page.getByRole('checkbox').nth(1).check();
  await capture('queue', 'Cases');
  await page.getByRole('link', { name: 'FIN-LAPTOP-07' }).click();
  await capture('case', 'Accounts to reset');

  const mail = await browser.newPage({ viewport: { width: 700, height: 600 } });
  await mail.setContent(renderEmail(digestContent(previewDigest(context, undefined), clock.now())).html);
  await mail.screenshot({ path: imagePath('digest'), fullPage: true });
} finally {
  await Promise.all([browser.close(), web.close(), directory.close()]);
  await rig.close();
}
