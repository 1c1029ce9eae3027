import { utcDay } from '../../base/time.ts';
import { timeOf } from '../dates.ts';
import type { Filing } from './domain-leaks.ts';
import type { Random } from './random.ts';
import type {
  BreachAccountRow,
  CombolistRow,
  InfectionDetails,
  LookalikeRow,
  NewsRow,
  PostRow,
  RawRow,
  StealerRow,
  Stream,
} from './rows.ts';
import {
  type Draw,
  logIdOf,
  PLANTED_PASSWORD,
  plant,
  sampleBreachAccount,
  sampleCombolist,
  sampleLookalike,
  sampleNews,
  samplePost,
  sampleStealer,
  serviceUrl,
} from './samples.ts';
import type { Store } from './store.ts';

interface StealerOverrides extends Partial<StealerRow & Omit<InfectionDetails, 'unlisted'>> {
  /** When the vendor took the row in, which only last leaks goes by. Now, unless it is given. */
  indexedAt?: number;
}

interface InfectionOptions extends StealerOverrides {
  /** Rows in the domain's stream: one person at several sites or, given a `url`, several people at one. */
  logins: number;
  /** Further rows, returned last, that each repeat one of those logins under another path. */
  repeats?: number;
  /** These and `extraCredentials` appear only by ID. */
  privateLogins?: number;
  extraCredentials?: { url: string; username: string }[];
}

/** Each add returns what it stored, dated now and with a new identity unless overrides say otherwise. */
export interface Records {
  addStealer(domain: string, overrides?: StealerOverrides): StealerRow;
  addInfection(domain: string, options: InfectionOptions): StealerRow[];
  /** An outside username at the domain's own site, which corporate leaks never lists. */
  addConsumer(domain: string, overrides?: StealerOverrides): StealerRow;
  addCombolist(domain: string, overrides?: Partial<CombolistRow>): CombolistRow;
  /** As `addConsumer`, in a combolist. */
  addConsumerCombolist(domain: string, overrides?: Partial<CombolistRow>): CombolistRow;
  /** Has a plaintext password, unless a hash is given. The first account of a breach sets its date. */
  addBreachAccount(domain: string, overrides?: Partial<BreachAccountRow>): BreachAccountRow;
  /** Has no address at first: set `detected_domain_ip` on the result to give it one. */
  addLookalike(domain: string, overrides?: Partial<LookalikeRow>): LookalikeRow;
  addPost(overrides?: Partial<PostRow>): PostRow;
  addNews(overrides?: Partial<NewsRow>): NewsRow;
  addRaw(stream: Stream, domain: string, value: unknown): RawRow;
  /** Every infection of the domain gets a new id, also in the rows that adds returned. */
  renumberLogIds(domain: string): void;
}

export function createRecords(store: Store, now: () => number, random: Random): Records {
  let serial = 0;
  const draw = (): Draw => ({ serial: ++serial, time: now(), random });

  const customerLogin = (domain: string) => ({
    url: `https://shop.${domain}/login`,
    username: `customer${serial + 1}@mailbox.example`,
  });

  function beginInfection(domain: string, given: StealerOverrides) {
    const { os_username, country, indexedAt = now(), ...overrides } = given;
    const row = { ...sampleStealer(domain, draw()), ...overrides };
    row.password = plant(row.password);
    const details: InfectionDetails = {
      os_username: os_username === undefined ? `user${serial}` : os_username,
      country: country === undefined ? random.pick(['US', 'DE', 'GB', 'BR']) : country,
      unlisted: [],
    };
    return { row, details, indexedAt };
  }

  function addDated(
    domain: string,
    stream: Stream,
    row: CombolistRow | RawRow,
    date: string,
    owner: Filing['owner'] = 'staff',
  ): void {
    const datedAt = timeOf(date);
    const indexedAt = stream === 'stealer' ? now() : datedAt;
    store.leaks.add(domain, [row], { stream, datedAt, indexedAt, owner });
  }

  return {
    addStealer(domain, overrides = {}) {
      const { row, details, indexedAt } = beginInfection(domain, overrides);
      store.leaks.addInfection(domain, [row], details, { indexedAt, owner: 'staff' });
      return row;
    },

    addConsumer(domain, overrides) {
      const { row, details, indexedAt } = beginInfection(domain, { ...customerLogin(domain), ...overrides });
      store.leaks.addInfection(domain, [row], details, { indexedAt, owner: 'customer' });
      return row;
    },

    addInfection(domain, { logins, repeats = 0, privateLogins = 0, extraCredentials = [], ...overrides }) {
      const { row, details, indexedAt } = beginInfection(domain, overrides);
      const personal = Array.from({ length: privateLogins }, (_, index) => ({
        url: `https://private-${index + 1}.example/login`,
        username: `private${serial}@mailbox.example`,
      }));
      details.unlisted = [...personal, ...extraCredentials].map((login) => ({
        ...login,
        password: PLANTED_PASSWORD,
      }));
      const rows = Array.from({ length: logins }, (_, index) =>
        overrides.url === undefined
          ? { ...row, url: serviceUrl(index) }
          : { ...row, username: overrides.username ?? `user${++serial}@${domain}` },
      );
      for (let index = 0; index < repeats; index++) {
        const login = rows[index];
        if (login) rows.push({ ...login, url: `${login.url}/again` });
      }
      store.leaks.addInfection(domain, rows, details, { indexedAt, owner: 'staff' });
      return rows;
    },

    addCombolist(domain, overrides) {
      const row = { ...sampleCombolist(domain, draw()), ...overrides };
      row.password = plant(row.password);
      addDated(domain, 'combolist', row, row.log_date);
      return row;
    },

    addConsumerCombolist(domain, overrides) {
      const row = { ...sampleCombolist(domain, draw()), ...customerLogin(domain), ...overrides };
      row.password = plant(row.password);
      addDated(domain, 'combolist', row, row.log_date, 'customer');
      return row;
    },

    addBreachAccount(domain, overrides = {}) {
      const sample = sampleBreachAccount(domain, draw());
      const row = { ...sample, password: overrides.hashed_password ? null : sample.password, ...overrides };
      row.password = plant(row.password);
      row.hashed_password = plant(row.hashed_password);
      store.addBreachAccount(domain, row, random.fraction());
      return row;
    },

    addLookalike(domain, overrides) {
      const row = { ...sampleLookalike(domain, draw()), ...overrides };
      store.addLookalike(domain, row);
      return row;
    },

    addPost(overrides) {
      const row = { ...samplePost(overrides?.victim_domain, draw()), ...overrides };
      store.posts.add(row, timeOf(row.published_at), row.id);
      return row;
    },

    addNews(overrides) {
      const row = { ...sampleNews(draw()), ...overrides };
      store.news.add(row, timeOf(row.published_at), row.id);
      return row;
    },

    addRaw(stream, domain, value) {
      const row: RawRow = { data_type: 'raw', value };
      addDated(domain, stream, row, utcDay(now()));
      return row;
    },

    renumberLogIds: (domain) => store.leaks.renumber(domain, () => logIdOf(++serial)),
  };
}
