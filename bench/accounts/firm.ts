import { DAY, HOUR } from '../../src/base/time.ts';
import { type Random, seededRandom } from '../../src/simulator/data/random.ts';

// A small firm's month, as plain data: its people, and what the vendor lists of them and when.

export const DOMAIN = 'example.com';
export const START = Date.parse('2027-01-05T09:00:00Z');
export const DAYS = 30;

export interface Employee {
  address: string;
  status: 'staff' | 'disabled' | 'deleted';
  /** Each time that the password was set, oldest first. */
  passwords: number[];
}

export interface Row {
  kind: 'stealer' | 'combolist' | 'breach';
  address: string;
  /** A host, or the name of a breach. */
  site: string;
  /** `provider` and `own-host` are the company's logins. */
  at: 'provider' | 'own-host' | 'work' | 'private';
  /** The start of the vendor's day. */
  date: number;
  /** `START` for history. */
  listedAt: number;
  /** `privateLogins` are under other addresses, and come with one row of the log. */
  machine?: { name: string; logId: number; privateLogins: number };
}

export interface Lookalike {
  listedAt: number;
  registeredAt: number;
  isLive: boolean;
}

export interface Firm {
  people: Employee[];
  /** In the order in which they are listed. */
  rows: Row[];
  lookalikes: Lookalike[];
}

type Login = Pick<Row, 'site' | 'at'>;

const PROVIDER: Login = { site: 'login.microsoftonline.com', at: 'provider' };
const VPN: Login = { site: `vpn.${DOMAIN}`, at: 'own-host' };
const APPS = ['login.xero.com', 'app.hubspot.com', 'github.com', 'app.asana.com'].map(
  (site): Login => ({ site, at: 'work' }),
);

const dayStart = (time: number) => time - (time % DAY);
const daysAgo = (days: number) => dayStart(START) - days * DAY;
const onDay = (day: number) => START + day * DAY + HOUR;
const privateSite = (serial: number): Login => ({ site: `shop-${serial}.example.net`, at: 'private' });

export function smallFirm(seed: number): Firm {
  const random = seededRandom(seed);
  // Two thirds of the staff have changed their password since anything in the history leaked.
  const people = Array.from({ length: 400 }, (_, index): Employee => {
    const status = index < 150 ? 'staff' : index % 2 === 0 ? 'disabled' : 'deleted';
    const hasChanged = index >= 50 && index < 150;
    const age = hasChanged ? (index % 4 === 0 ? random.between(190, 290) : random.between(5, 170)) : 1500;
    return { address: `user${index + 1}@${DOMAIN}`, status, passwords: [START - age * DAY] };
  });
  const [infectedBefore, infectedNow] = people;
  const infectedLongAgo = people[51];
  infectedNow.passwords.push(onDay(2) + 6 * HOUR);

  let logId = 80_000_000;
  function infection(
    address: string,
    name: string,
    logins: Login[],
    date: number,
    listedAt: number,
    more = 0,
  ): Row[] {
    logId += 1;
    return logins.map((login, index) => {
      const machine = { name, logId, privateLogins: index === 0 ? more : 0 };
      return { kind: 'stealer', address, ...login, date, listedAt, machine };
    });
  }
  const listed = (address: string, login: Login, day: number): Row => ({
    kind: 'combolist',
    address,
    ...login,
    date: dayStart(onDay(day)),
    listedAt: onDay(day),
  });

  const history = historyOf(people, random);
  const combolists = history.filter(({ kind }) => kind === 'combolist');
  const laptop = [PROVIDER, ...APPS, privateSite(9000)];
  const rows: Row[] = [
    ...history,
    ...infection(infectedBefore.address, 'OPS-LAPTOP-03', [VPN, PROVIDER], daysAgo(41), START),
    ...some(people.slice(2), 11, random).flatMap(({ address }, index) =>
      infection(
        address,
        `OLD-PC-${index}`,
        [index % 3 ? privateSite(8000 + index) : PROVIDER],
        daysAgo(random.between(300, 1100)),
        START,
      ),
    ),
    ...everyNth(2).flatMap((day) =>
      some(combolists, random.between(5, 35), random).map(({ address, site, at }) =>
        listed(address, { site, at }, day),
      ),
    ),
    ...everyNth(4).flatMap((day) =>
      some(people, random.between(1, 3), random).map(({ address }) =>
        listed(address, privateSite(5000 + day), day),
      ),
    ),
    ...infection(infectedNow.address, 'FIN-LAPTOP-07', laptop, dayStart(onDay(1)), onDay(2), 279),
    ...some(people, 6, random).map(
      ({ address }): Row => ({
        kind: 'breach',
        address,
        site: 'Sample Travel',
        at: 'private',
        date: daysAgo(60),
        listedAt: onDay(3),
      }),
    ),
    ...infection(infectedLongAgo.address, 'HOME-PC', [PROVIDER], daysAgo(1085), onDay(11)),
    ...[PROVIDER, APPS[0], privateSite(9000)].map((login) => listed(infectedNow.address, login, 15)),
    ...infection(infectedNow.address, 'FIN-LAPTOP-07', laptop, dayStart(onDay(18)), onDay(19), 279),
    ...infection(`test@${DOMAIN}`, 'DESKTOP-4F7K2', [privateSite(9001)], dayStart(onDay(21)), onDay(22), 40),
  ];
  const lookalikes = [
    ...Array.from({ length: 14 }, (_, index) => ({
      listedAt: daysAgo(60 + 30 * index),
      registeredAt: daysAgo(70 + 30 * index),
      isLive: false,
    })),
    { listedAt: onDay(5), registeredAt: onDay(3), isLive: true },
    ...[12, 19, 26].map((day) => ({ listedAt: onDay(day), registeredAt: onDay(day - 3), isLive: false })),
  ];
  return { people, rows: rows.sort((a, b) => a.listedAt - b.listedAt), lookalikes };
}

/** Three combolist rows for each address, and 200 rows of ten breaches. */
function historyOf(people: Employee[], random: Random): Row[] {
  const longAgo = () => daysAgo(random.between(300, 1100));
  const combolists = people.flatMap(({ address }, index) =>
    [
      index % 9 === 0 ? PROVIDER : privateSite(index % 40),
      privateSite(40 + (index % 70)),
      privateSite(110 + (index % 90)),
    ].map((login): Row => ({ kind: 'combolist', address, ...login, date: longAgo(), listedAt: START })),
  );
  const breaches = Array.from({ length: 10 }, (_, index) => ({
    site: `Sample Forum ${index + 1}`,
    date: longAgo(),
  })).flatMap((breach) =>
    some(people, 20, random).map(
      ({ address }): Row => ({ kind: 'breach', address, ...breach, at: 'private', listedAt: START }),
    ),
  );
  return [...combolists, ...breaches];
}

function everyNth(step: number): number[] {
  return Array.from({ length: Math.floor(DAYS / step) }, (_, index) => (index + 1) * step);
}

/** Each at most once. */
function some<Item>(items: Item[], amount: number, random: Random): Item[] {
  const left = [...items];
  return Array.from({ length: amount }, () => left.splice(random.between(0, left.length - 1), 1)[0]);
}
