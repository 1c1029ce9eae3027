import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { onTestFinished } from 'vitest';
import { databasePath } from '../../src/db/database.ts';
import { createPrivateFile } from '../../src/db/files.ts';
import { startDirectory } from '../../src/simulator/directories/stand-in.ts';
import type { Simulator } from '../../src/simulator/simulator.ts';
import { type RigSettings, startRig } from './rig.ts';

/** What a release left on disk. The README in its folder under `test/fixtures` says what is in it. */
function release(folder: string) {
  const fixture = (name: string) =>
    readFileSync(join(import.meta.dirname, '../fixtures', folder, name), 'utf8');
  const setting = JSON.parse(fixture('setting.json'));
  const frozenAt = Date.parse(setting.frozenAt);

  /** Replaces the data folder with the release's. Nothing is migrated until it is opened. */
  function putDatabase(dataDir: string): void {
    rmSync(dataDir, { recursive: true, force: true });
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    createPrivateFile(databasePath(dataDir));
    const connection = new Sqlite(databasePath(dataDir));
    connection.pragma('journal_mode = WAL');
    connection.exec(fixture('leakbell.sql')).close();
  }

  /** Gives a simulator the rows that it held at the time of the dump, and the credits that were left. */
  function fillVendor(vendor: Simulator): void {
    for (const line of fixture('vendor-rows.jsonl').trim().split('\n')) {
      const [method, ...args] = JSON.parse(line);
      Reflect.get(vendor.data, method)(...args);
    }
    vendor.spend('daily', setting.creditsSpent.daily);
    vendor.spend('feed', setting.creditsSpent.feed);
  }

  /** Starts the release's directory, if it had one, and answers it with the config that points to it. */
  async function startConfig(now: () => number) {
    const config = structuredClone(setting.config);
    if (!setting.directory) return { config };
    const { organisation, ...options } = setting.directory;
    const directory = await startDirectory({ ...options, now });
    onTestFinished(directory.close);
    config.organisations[organisation].directory = directory.settings;
    return { config, directory };
  }

  return {
    frozenAt,
    /** Without its directory, whose address differs from run to run. */
    config: setting.config as RigSettings,
    simulator: setting.simulator,
    putDatabase,
    fillVendor,
    startConfig,

    /** What the release gave for `cases`, `findings`, `events` or `report-ORGANISATION`. Schema 1 has none. */
    printed: (name: string) => JSON.parse(fixture(`printed/${name}.json`)),

    /** A query's rows as the release stored them, to compare with what an upgrade makes of them. */
    rows(query: string) {
      const connection = new Sqlite(':memory:').exec(fixture('leakbell.sql'));
      const rows = connection.prepare<[], Record<string, string | number | null>>(query).all();
      connection.close();
      return rows;
    },

    /**
     * The rig just after an upgrade: the release's database, config, vendor rows and time. Its channels and its
     * directory work.
     * @param changes replaces whole keys of the config
     * @param beforeUpgrade may add to the release's database
     */
    async startRig(changes: RigSettings = {}, beforeUpgrade?: (connection: Sqlite.Database) => void) {
      const { config, directory } = await startConfig(() => rig.clock.now());
      const rig = await startRig({ ...config, ...changes }, setting.simulator, frozenAt);
      fillVendor(rig.vendor);

      const { db } = rig.context;
      db.close();
      putDatabase(db.dataDir);
      const connection = new Sqlite(databasePath(db.dataDir));
      beforeUpgrade?.(connection);
      connection.close();
      await rig.restart();
      return Object.assign(rig, { directory });
    },
  };
}

export const SCHEMA_1 = release('schema-1');
export const SCHEMA_10 = release('schema-10');

/** Part of every password that the release with schema 1 stored inside another field. */
export const GLUED_PASSWORD = 'Glued-Pa55';

export const {
  config: RELEASED_CONFIG,
  frozenAt: FROZEN_AT,
  putDatabase: putReleasedDatabase,
  rows: releasedRows,
  startRig: startReleasedRig,
} = SCHEMA_1;
