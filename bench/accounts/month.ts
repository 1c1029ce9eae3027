import { iterateAccounts } from '../../src/accounts/queries.ts';
import { DAY, HOUR, isoSeconds, MINUTE, utcDay } from '../../src/base/time.ts';
import { dateTime } from '../../src/simulator/dates.ts';
import { startDirectory } from '../../src/simulator/directories/stand-in.ts';
import { EVERYBODY } from '../../src/targets/actor.ts';
import { openRig, type Rig } from '../../test/support/rig.ts';
import { atMost, show, type Target } from '../report.ts';
import { DAYS, DOMAIN, type Firm, type Lookalike, type Row, START, smallFirm } from './firm.ts';
import { SIGHTS, truthOf } from './truth.ts';

export type Setting = keyof typeof SIGHTS;

const TICK = 5 * MINUTE;
/** Two more days, in which the last rows are found. */
const END = START + (DAYS + 2) * DAY;
const SERIOUS = ['critical', 'high'];
const CHANNELS = {
  chat: { type: 'slack', digest: true },
  pager: { type: 'pagerduty', routingKey: 'a'.repeat(32), alerts: { minSeverity: 'critical' } },
  hook: { type: 'webhook' },
};

/** `month` has them all, and `month-okta` one. */
export function monthBenchmarks(seed: number): Record<string, () => Promise<Target[]>> {
  const all = Object.keys(SIGHTS) as Setting[];
  const each = all.map((setting) => [`month-${setting}`, () => benchMonth(seed, [setting])]);
  return { month: () => benchMonth(seed, all), ...Object.fromEntries(each) };
}

async function benchMonth(seed: number, settings: Setting[]): Promise<Target[]> {
  const firm = smallFirm(seed);
  const results = [];
  for (const setting of settings) {
    const { rig, calls, close } = await liveThrough(firm, setting);
    results.push({ setting, calls, ...judge(rig, firm, setting) });
    await close();
  }
  show(
    "A small firm's month",
    [
      'directory',
      'rows',
      'news',
      'of those, maybe a new password',
      'Slack alerts',
      'pages',
      'exposed at the end',
      'directory calls',
    ],
    results.map(({ setting, figures, calls }) => [setting, ...figures, calls]),
  );
  for (const { setting, faults } of results)
    for (const [what, cases] of Object.entries(faults))
      if (cases.length > 0)
        show(
          `${setting}: ${what}`,
          ['the first ten'],
          cases.slice(0, 10).map((one) => [one]),
        );
  return results.flatMap(({ setting, faults }) =>
    Object.entries(faults).map(([what, cases]) => atMost(`${setting}: ${what}`, cases.length, 0)),
  );
}

/** Runs the worker from its installation to the month's end. */
export async function liveThrough({ people, rows, lookalikes }: Firm, setting: Setting) {
  let now = () => START;
  const users = people
    .filter(({ status }) => status !== 'deleted')
    .map(({ address, status, passwords }) => ({
      login: address,
      enabled: status === 'staff',
      passwordChangedAt: passwords[0],
    }));
  const directory =
    setting === 'none' ? null : await startDirectory({ type: setting, users, now: () => now() });
  const firm = { domains: [DOMAIN], ...(directory && { directory: directory.settings }) };
  const rig = await openRig(
    { domains: [], organisations: { firm }, channels: CHANNELS },
    { quota: { daily: 50 }, watchlist: [DOMAIN] },
    START,
    { fast: true },
  );
  now = rig.clock.now;
  let calls = 0;

  const changes = people.flatMap(({ address, passwords }) =>
    passwords.slice(1).map((at) => ({
      at,
      happen() {
        const user = directory?.users.find(({ login }) => login === address);
        if (user) user.passwordChangedAt = at;
      },
    })),
  );
  const events = [
    ...rows.map((row) => ({ at: row.listedAt, happen: () => list(rig, row) })),
    ...lookalikes.map((one) => ({ at: one.listedAt, happen: () => listLookalike(rig, one) })),
    ...changes,
    { at: END, happen() {} },
  ];
  for (const { at, happen } of events.sort((a, b) => a.at - b.at)) {
    while (now() < at) {
      await rig.run(Math.min(at - now(), HOUR), TICK);
      calls += directory?.requests.splice(0).length ?? 0;
    }
    happen();
  }
  return { rig, calls, close: () => Promise.all([rig.close(), directory?.close()]) };
}

function list({ vendor: { data } }: Rig, { kind, address, site, date, machine }: Row): void {
  const login = { username: address, url: `https://${site}/login`, log_date: utcDay(date) };
  if (machine) {
    const { name: hostname, logId: log_id, privateLogins } = machine;
    const device = { hostname, log_id, ip: '203.0.113.7', malware_path: null, anti_virus: null };
    data.addInfection(DOMAIN, { ...login, ...device, logins: 1, privateLogins });
  } else if (kind === 'combolist') data.addCombolist(DOMAIN, login);
  else data.addBreachAccount(DOMAIN, { email: address, database_name: site, breach_date: utcDay(date) });
}

function listLookalike({ vendor }: Rig, { listedAt, registeredAt, isLive }: Lookalike): void {
  vendor.data.addLookalike(DOMAIN, {
    discovered_at: dateTime(listedAt),
    creation_date_iso: isoSeconds(registeredAt),
    ...(isLive && { detected_domain_ip: '198.51.100.23', detected_domain_ns: 'ns1.hosting.example' }),
  });
}

/** It goes by what the channels were sent, and by the list of accounts. */
function judge(rig: Rig, firm: Firm, setting: Setting) {
  const { verdicts, statesAt, liveAt } = truthOf(firm, SIGHTS[setting]);
  const nameOf = ({ kind, address, site, date }: Row) => `${kind} ${address} ${site} ${utcDay(date)}`;
  const findings = new Map(
    rig.alerted().map((one) => {
      const site = one.details.breach ?? one.details.site;
      return [nameOf({ kind: one.kind, address: one.subject, site, date: one.occurredAt ?? 0 }), one];
    }),
  );
  const alertsTo = (name: string) =>
    rig.attempts.flatMap(({ channel, notice, at }) =>
      channel === name && notice.type === 'alert' ? { at, ...notice } : [],
    );
  const [alerts, pages] = [alertsTo('chat'), alertsTo('pager')];
  const isIn = (sent: typeof alerts, row: Row) => {
    const finding = findings.get(nameOf(row));
    return sent.some(
      ({ at, groups }) =>
        at >= finding?.firstSeenAt && groups.some((entry) => entry.case.id === finding.caseId),
    );
  };
  const those = (isFault: (verdict: (typeof verdicts)[number]) => boolean) =>
    verdicts.filter(isFault).map(({ row }) => nameOf(row));

  const accounts = new Map([...iterateAccounts(rig.context, EVERYBODY, {})].map((one) => [one.name, one]));
  const states = statesAt(END);
  const faults = {
    'rows that are not news, and alerted': those(({ row, isNews }) => !isNews && isIn(alerts, row)),
    'rows that are news, and did not': those(({ row, isNews }) => isNews && !isIn(alerts, row)),
    'live company passwords rated below high': [
      ...those(
        ({ row, isNews, isLiveCompanyPassword }) =>
          isNews && isLiveCompanyPassword && !SERIOUS.includes(findings.get(nameOf(row))?.severity),
      ),
      ...[...liveAt(END)].filter(
        (name) => accounts.get(name)?.state !== 'exposed' || !SERIOUS.includes(accounts.get(name).severity),
      ),
    ],
    'dead passwords that paged': those(({ row, isDead }) => isDead && isIn(pages, row)),
    'accounts in the wrong state': [...new Set([...states.keys(), ...accounts.keys()])]
      .filter((name) => states.get(name) !== accounts.get(name)?.state)
      .map((name) => `${name} is ${accounts.get(name)?.state}, not ${states.get(name)}`),
  };
  const figures = [
    verdicts.length,
    verdicts.filter(({ isNews }) => isNews).length,
    verdicts.filter(({ mayBeNewPassword }) => mayBeNewPassword).length,
    alerts.length,
    pages.length,
    [...accounts.values()].filter(({ state }) => state === 'exposed').length,
  ];
  return { faults, figures };
}
