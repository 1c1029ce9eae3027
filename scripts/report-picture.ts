// Remakes docs/images/report.png from two made-up months: npx tsx scripts/report-picture.ts [FILE.pdf]

import { DAY, HOUR, MINUTE, utcDay } from '../src/base/time.ts';
import { listCases } from '../src/cases/queries.ts';
import { triage } from '../src/cases/triage.ts';
import { DEMO_DOMAINS, DEMO_GROUP, plantHistory, plantNews } from '../src/cli/demo/data.ts';
import { reportAtOnce } from '../src/reports/report/compose.ts';
import { renderHtml } from '../src/reports/report/formats/html/page.ts';
import { operator } from '../src/targets/actor.ts';
import { openRig } from '../test/support/rig.ts';
import { launchChromium } from '../test/web/chromium.ts';

const START = Date.parse('2027-01-31T09:00:00Z');
/** In days from the start. February has 28. */
const [NEWS_DAY, OUTAGE_DAY, LAST_DAY] = [45, 38, 59];
const MINUTES_TO_ANSWER = [12, 25, 8, 95, 40, 18, 6];

const rig = await openRig(
  {
    domains: [],
    organisations: {
      'example-group': { ...DEMO_GROUP, domains: DEMO_DOMAINS },
    },
    deadlines: { critical: '1h', high: '1d' },
    sources: { stealer: { every: '30m' } },
    channels: { out: { type: 'console' } },
  },
  { watchlist: DEMO_DOMAINS },
  START,
  { fast: true },
);
const { vendor, clock, context } = rig;
const work = (ms: number) => rig.run(ms, Math.min(ms, 16 * MINUTE));

async function decideAll(from: 'open' | 'acknowledged', status: 'acknowledged' | 'resolved', day: number) {
  const cases = [...listCases(context, operator(), { statuses: [from], baseline: false })];
  const targets = cases
    .filter(({ kind }) => status !== 'resolved' || kind !== 'post')
    .map(({ id }) => ({ caseId: id }));
  triage(context, operator(`analyst-${1 + (day % 2)}`), { targets, status });
}

plantHistory(vendor, clock.now());
for (let day = 0; day <= LAST_DAY; day++) {
  const dated = { log_date: utcDay(clock.now()) };
  if (day === NEWS_DAY) plantNews(vendor, clock.now());
  if (day % 4 === 1) vendor.data.addCombolist('example.org', dated);
  if (day % 7 === 3) vendor.data.addLookalike('example.com');
  if (day % 17 === 16) vendor.data.addStealer('example.com', { ...dated, username: 'a.user@example.com' });
  await rig.sweep();
  await work((MINUTES_TO_ANSWER[day % MINUTES_TO_ANSWER.length] ?? 0) * MINUTE);
  await decideAll('open', 'acknowledged', day);
  await work((2 + (day % 5)) * HOUR);
  await decideAll('acknowledged', 'resolved', day);
  const tomorrow = START + (day + 1) * DAY - clock.now();
  if (day === OUTAGE_DAY) clock.advance(tomorrow);
  else await work(tomorrow);
}

const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 888, height: 600 } });
  await page.setContent(
    [...renderHtml(reportAtOnce(context, operator(), { month: '2027-03', timezone: 'UTC' }))].join(''),
  );
  // The whole report is too tall for a page of the manual, so the picture ends after the second case.
  const cut = await page.locator('.case').nth(1).boundingBox();
  if (!cut) throw new Error('The report lists fewer than two cases.');
  const clip = { x: 0, y: 0, width: 888, height: cut.y + cut.height + 8 };
  await page.screenshot({
    path: new URL('../docs/images/report.png', import.meta.url).pathname,
    fullPage: true,
    clip,
  });
  if (process.argv[2]) await page.pdf({ path: process.argv[2], preferCSSPageSize: true });
} finally {
  await browser.close();
  await rig.close();
}
