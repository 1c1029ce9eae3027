import assert from 'node:assert/strict';
import { join } from 'node:path';
import { DAY, HOUR, MINUTE } from '../src/base/time.ts';
import { fileFindings } from '../src/cases/filing.ts';
import { getCase, lastCaseId } from '../src/cases/table.ts';
import { triage } from '../src/cases/triage.ts';
import type { Status } from '../src/findings/finding.ts';
import { lastFindingSeq } from '../src/findings/seen-set.ts';
import { recentGaps } from '../src/health/coverage/recent.ts';
import { recordCoverage } from '../src/health/coverage/record.ts';
import { markCoverageRecorded } from '../src/health/coverage/watch-table.ts';
import { baselineKeyOf, targetsOf, watchedLists } from '../src/polling/watched.ts';
import { reportAtOnce } from '../src/reports/report/compose.ts';
import { renderHtml } from '../src/reports/report/formats/html/page.ts';
import { operator } from '../src/targets/actor.ts';
import { openRig, type Rig } from '../test/support/rig.ts';
import { medians, RUNS } from './medians.ts';
import { type Planted, planted } from './planted.ts';
import { BIN, measure } from './processes.ts';
import { atMost, rounded, show, type Target } from './report.ts';

const SIZES = [10_000, 1_000_000];
const DOMAINS = Array.from({ length: 500 }, (_, index) => `client-${index}.example`);
/** In the past, since the command runs on the real clock. */
const YEAR = 2025;
const DAYS = 365;
/** The organisation whose month is timed has this many findings a day, at either size. */
const OWN_PER_DAY = 10;
const DAYS_BETWEEN_OUTAGES = 14;
/** One organisation's month in this process, and the year of all 500 as the built command writes it. */
export async function benchReports(): Promise<Target[]> {
  const rigs: Rig[] = [];
  for (const findings of SIZES) rigs.push(await openYear(findings));
  const words = { org: DOMAINS[0], month: `${YEAR}-11`, timezone: 'UTC' };
  const months = rigs.map(
    ({ context }) =>
      () =>
        [...renderHtml(reportAtOnce(context, operator(), words))].join(''),
  );
  const [small, large] = rigs.map(({ context }) => reportAtOnce(context, operator(), words));
  assert.deepEqual(large.cases, small.cases);
  assert.ok(large.criticalAndHigh.total > 0 && large.coverage.gaps.length > 0);
  const monthMs = await medians(months);
  const [gapsMs] = await medians([() => recentGaps(rigs[1].context, null)]);
  const all = reportAtOnce(rigs[1].context, operator(), { since: `${YEAR}-01-01`, timezone: 'UTC' });

  // The rig's store admits no other process.
  rigs[1].context.db.close();
  const years = [];
  for (const format of ['html', 'json', 'csv']) {
    const period = ['--since', `${YEAR}-01-01`, '--until', `${YEAR}-12-31`];
    const config = join(rigs[1].folder, 'leakbell.yaml');
    years.push({
      format,
      ...(await measure([BIN, '--config', config, 'report', ...period, '--format', format]).result),
    });
  }
  for (const rig of rigs) await rig.close();

  show(
    `One organisation's month of ${large.cases.opened} cases as HTML, median of ${RUNS}`,
    SIZES.map((size) => `ms at ${size}`),
    [monthMs.map(rounded)],
  );
  show(
    `A year of ${DOMAINS.length} organisations: ${all.cases.opened} cases, of which ${all.criticalAndHigh.total} are listed`,
    ['format', 'seconds', 'peak MB'],
    years.map(({ format, seconds, peakMb }) => [format, rounded(seconds), rounded(peakMb)]),
  );
  show('Recent gaps of all of them', ['ms'], [[rounded(gapsMs)]]);
  return [
    atMost("one organisation's month, large ÷ small", monthMs[1] / monthMs[0], 3, '×'),
    ...years.map(({ format, peakMb }) =>
      atMost(`a year of ${DOMAINS.length} as ${format}`, peakMb, 250, ' MB'),
    ),
  ];
}

/** Each day brings its share of the findings. On nine days in ten, its cases are acknowledged and resolved. */
async function openYear(findings: number): Promise<Rig> {
  const start = Date.UTC(YEAR, 0, 1);
  const rig = await openRig({ domains: DOMAINS, deadlines: { critical: '1h' } }, {}, start, { fast: true });
  const { context, clock } = rig;
  const { db } = context;
  const others = findings - OWN_PER_DAY * DAYS;
  const arrive = ({ severity, baseline }: Planted) => ({
    severity,
    baseline,
    ignored: false,
    reasons: ['Planted for the benchmark'],
    firstSeenAt: clock.now(),
  });
  const range = (from: number, to: number) => Array.from({ length: to - from }, (_, index) => from + index);

  for (let day = 0; day < DAYS; day++) {
    clock.advance(start + day * DAY - clock.now());
    const own = range(day * OWN_PER_DAY, (day + 1) * OWN_PER_DAY).map((index) => movedTo(DOMAINS[0], index));
    const [from, to] = [day, day + 1].map((days) => Math.floor((others * days) / DAYS));
    const rest = range(from, to).map((index) => movedTo(DOMAINS[1 + (Math.floor(index / 50) % 499)], index));
    const before = lastCaseId(db);
    db.write(() => fileFindings(context, [...own, ...rest], arrive));
    const cases = range(before + 1, lastCaseId(db) + 1).flatMap((id) => getCase(db, id) ?? []);
    const targets = cases.filter(({ history }) => !history && day % 10 > 0).map(({ id }) => ({ caseId: id }));
    for (const status of ['acknowledged', 'resolved'] satisfies Status[]) {
      clock.advance(40 * MINUTE);
      triage(context, operator('analyst-1'), { targets, status });
    }
    if (day % DAYS_BETWEEN_OUTAGES === 0) recordOutage(rig);
  }
  assert.equal(lastFindingSeq(db), findings);
  return rig;
}

/** A planted finding at another domain. Its account recurs, as real ones do. */
function movedTo(domain: string, index: number): Planted {
  const finding = planted(index);
  const id = `${domain}/${index}`;
  return {
    ...finding,
    id,
    domain,
    subject: `user${index % 997}@${domain}`,
  };
}

/** Every watch has a gap of three hours, and is then watched until the next. */
function recordOutage({ context, clock }: Rig): void {
  const { db, settings } = context;
  const watches = watchedLists(context).flatMap((list) =>
    targetsOf(settings, list).watched.map((watched) => ({
      ...baselineKeyOf(list.source, watched),
      list: '',
    })),
  );
  for (const state of ['network', 'watched'] as const) {
    markCoverageRecorded(db, clock.now());
    recordCoverage(context, () => watches.map((watch) => ({ ...watch, state, obstacle: null })));
    clock.advance(3 * HOUR);
  }
}
