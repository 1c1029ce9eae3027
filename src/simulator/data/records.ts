import { utcDay } from '../../core/time.ts';
import { timeOf } from '../dates.ts';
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

type StealerOverrides = Partial<StealerRow & Omit<InfectionDetails, 'unlisted'>>;

interface InfectionOptions extends StealerOverrides {
  /** Rows in the domain's stream: one person at several sites or, given a `url`, several people at one. */
  logins: number;
  /** These and `extraCredentials` appear only by ID. */
  privateLogins?: number;
  extraCredentials?: { url: string; username: string }[];
}

/** Each add returns what it stored, dated now and with a new identity unless overrides say otherwise. */
export interface Records {
  addStealer(domain: string, overrides?: StealerOverrides): StealerRow;
  addInfection(domain: string, options: InfectionOptions): StealerRow[];
  addCombolist(domain: string, overrides?: Partial<CombolistRow>): CombolistRow;
  /** Has a plaintext password, unless a hash is given. The first account of a breach sets its date. */
  addBreachAccount(domain: string, overrides?: Partial<BreachAccountRow>): BreachAccountRow;
  /** Has no address at first: set `detected_domain_ip` on the result to give it one. */
  addLookalike(domain: string, overrides?: Partial<LookalikeRow>): LookalikeRow;
  addPost(overrides?: Partial<PostRow>): PostRow;
  addNews(overrides?: Partial<NewsRow>): NewsRow;
  addRaw(stream: Stream, domain: string, value: unknown): RawRow;
  /** Takes a row that an add returned. */
  remove(row: object): void;
}

export function createRecords(store: Store, now: () => number, random: Random): Records {
  let serial = 0;
  const draw = (): Draw => ({ serial: ++serial, time: now(), random });

  function beginInfection(domain: string, { os_username, country, ...overrides }: StealerOverrides) {
    const row = { ...sampleStealer(domain, draw()), ...overrides };
    row.password = plant(row.password);
    const details: InfectionDetails = {
      os_username: os_username === undefined ? `user${serial}` : os_username,
      country: country === undefined ? random.pick(['US', 'DE', 'GB', 'BR']) : country,
      unlisted: [],
    };
    return { row, details };
  }

  return {
    addStealer(domain, overrides = {}) {
      const { row, details } = beginInfection(domain, overrides);
      store.leaks.addInfection(domain, [row], details);
      return row;
    },

    addInfection(domain, { logins, privateLogins = 0, extraCredentials = [], ...overrides }) {
      const { row, details } = beginInfection(domain, overrides);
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
      store.leaks.addInfection(domain, rows, details);
      return rows;
    },

    addCombolist(domain, overrides) {
      const row = { ...sampleCombolist(domain, draw()), ...overrides };
      row.password = plant(row.password);
      store.leaks.add(domain, 'combolist', row, timeOf(row.log_date));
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
      store.leaks.add(domain, stream, row, timeOf(utcDay(now())));
      return row;
    },

    remove(row) {
      if (!store.remove(row))
        throw new Error('The simulator does not hold this row: pass what an add returned.');
    },
  };
}
