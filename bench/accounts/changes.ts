import { accounts as job } from '../../jobs/accounts.ts';
import { countAccounts, findAccounts } from '../../src/accounts/queries.ts';
import { DAY, HOUR, MINUTE, utcDay } from '../../src/base/time.ts';
import { seededRandom } from '../../src/simulator/data/random.ts';
import { type DirectoryOptions, startDirectory } from '../../src/simulator/directories/stand-in.ts';
import { EVERYBODY } from '../../src/targets/actor.ts';
import { onlySources, openRig } from '../../test/support/rig.ts';
import { atMost, percentile, rounded, show, type Target } from '../report.ts';
import { DOMAIN, START } from './firm.ts';

type Product = DirectoryOptions['type'];

const PRODUCTS: Product[] = ['entra', 'okta', 'google', 'active-directory'];
const EXPOSED = 5000;
/** Of each severity that there is. */
const CHANGES = 200;
/** Passwords change at random times from the end of the baseline on, and so also during the first lookups. */
const MIXES = [
  { high: 250, changingFor: 4 * HOUR },
  { high: EXPOSED, changingFor: 2 * HOUR },
];
const GIVE_UP_AFTER = 2 * DAY;

/** `changes` has them all, and `changes-okta` one. */
export function changeBenchmarks(seed: number): Record<string, () => Promise<Target[]>> {
  const each = PRODUCTS.map((type) => [`changes-${type}`, () => benchChanges(seed, [type])]);
  return { changes: () => benchChanges(seed, PRODUCTS), ...Object.fromEntries(each) };
}

async function benchChanges(seed: number, types: Product[]): Promise<Target[]> {
  const rows: (string | number)[][] = [];
  const targets: Target[] = [];
  for (const type of types) {
    for (const mix of MIXES) {
      const { delays, firstPass } = await watchChanges(seed, type, mix);
      const name = `${type}, ${mix.high} high`;
      const [high, medium] = [delays.high.map((ms) => ms / MINUTE), delays.medium.map((ms) => ms / HOUR)];
      const figures = (values: number[]) =>
        [0.5, 1].map((part) => (values.length ? rounded(percentile(values, part)) : ''));
      rows.push([
        name,
        rounded(firstPass.ms / MINUTE),
        rounded(firstPass.calls / EXPOSED),
        ...figures(high),
        ...figures(medium),
      ]);
      targets.push(atMost(`${name}: slowest high account`, percentile(high, 1), 60, ' min'));
      if (medium.length > 0) targets.push(atMost(`${name}: slowest other`, percentile(medium, 1), 24, ' h'));
    }
  }
  show(
    `From a change of password to "changed", with ${EXPOSED} exposed`,
    [
      'directory',
      'first pass min',
      'its calls an account',
      'high median min',
      'slowest',
      'other median h',
      'slowest',
    ],
    rows,
  );
  return targets;
}

/** Looks accounts up as the worker's job does, until every change has been seen. One that never is takes for ever. */
async function watchChanges(seed: number, type: Product, { high, changingFor }: (typeof MIXES)[number]) {
  const random = seededRandom(seed);
  let now = () => START;
  const users = Array.from({ length: EXPOSED }, (_, index) => ({
    login: `user${index + 1}@${DOMAIN}`,
    passwordChangedAt: START - 400 * DAY,
  }));
  const directory = await startDirectory({ type, users, now: () => now() });
  const firm = { domains: [DOMAIN], directory: directory.settings };
  const rig = await openRig(
    {
      domains: [],
      organisations: { firm },
      sources: onlySources('combolist'),
      channels: { hook: { type: 'webhook' } },
    },
    { quota: { daily: 100_000 } },
    START,
    { fast: true },
  );
  const { context, clock, vendor } = rig;
  now = clock.now;
  for (const [index, { login }] of users.entries()) {
    const url = index < high ? 'https://login.microsoftonline.com/' : 'https://shop.example.net/';
    vendor.data.addCombolist(DOMAIN, {
      username: login,
      url,
      log_date: utcDay(START - random.between(10, 100) * DAY),
    });
  }
  await rig.sweep();
  const { total } = countAccounts(context, EVERYBODY, { states: ['exposed'] });
  if (total !== EXPOSED) throw new Error(`The baseline left ${total} accounts exposed`);

  const startedAt = now();
  const groups = { high: directory.users.slice(0, high), medium: directory.users.slice(high) };
  const changes = Object.entries(groups).flatMap(([severity, group]) =>
    Array.from({ length: Math.min(CHANGES, group.length) }, () => ({
      severity,
      user: group.splice(random.between(0, group.length - 1), 1)[0],
      at: startedAt + random.between(0, changingFor),
      delay: Infinity,
    })),
  );
  const toCome = changes.toSorted((a, b) => b.at - a.at);
  directory.onRequest(() => {
    // Only a request can see a change, so this is soon enough.
    while (toCome.at(-1)?.at <= now()) {
      const { user, at } = toCome.pop();
      user.passwordChangedAt = at;
    }
    return undefined;
  });

  const answers = context.db.sql<number>('SELECT count(*) FROM account_answers').pluck();
  const firstPass = { ms: Infinity, calls: 0 };
  let unseen = changes;
  while (unseen.length > 0 && now() < startedAt + GIVE_UP_AFTER) {
    // One round at a time, since the job itself does not return while lookups are always due.
    const tried = await rig.app.monitor.checkAccounts();
    if (tried === 0 || tried === 'failing') clock.advance(job.tickMs);
    const calls = directory.requests.splice(0).length;
    if (calls === 0) continue;
    if (firstPass.ms === Infinity) {
      firstPass.calls += calls;
      if (answers.get() === EXPOSED) firstPass.ms = now() - startedAt;
    }
    for (const change of unseen.filter(({ at }) => at <= now()))
      if (findAccounts(context, EVERYBODY, change.user.login)[0]?.state === 'changed')
        change.delay = now() - change.at;
    unseen = unseen.filter(({ delay }) => delay === Infinity);
  }
  await Promise.all([rig.close(), directory.close()]);
  const delaysOf = (wanted: string) =>
    changes.filter(({ severity }) => severity === wanted).map(({ delay }) => delay);
  return { delays: { high: delaysOf('high'), medium: delaysOf('medium') }, firstPass };
}
