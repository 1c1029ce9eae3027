import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { databasePath, openDatabase } from '../../src/db/database.ts';

let template: Buffer | undefined;

/** Puts a database with today's schema in a new data folder. A copy takes a quarter of the time that making one does. */
export function putEmptyDatabase(dataDir: string): void {
  if (template) {
    mkdirSync(dataDir, { mode: 0o700 });
    writeFileSync(databasePath(dataDir), template, { mode: 0o600 });
  } else {
    openDatabase(dataDir).close();
    template = readFileSync(databasePath(dataDir));
  }
}
