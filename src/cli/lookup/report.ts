import type { Io } from '../../app/io.ts';
import { inert, inertJson } from '../../base/text/inert-text.ts';
import { count } from '../../base/text/wording.ts';
import type { Client } from '../../vendor/client/client.ts';
import { SANDBOX_WARNING } from '../../vendor/client/page.ts';
import type { Quota } from '../../vendor/quotas/quota.ts';
import { CommandFailure } from '../errors.ts';
import type { Read, Results } from './read.ts';
import type { View } from './views.ts';

/** A lookup whose input has been checked, ready to spend credits. */
export type Report = (client: Client, output: { io: Io; json: boolean; quota: Quota }) => Promise<void>;

/** Rows go to stdout and all else to stderr. Rows already paid for are printed even if a later call fails. */
export function report<Row>(read: Read<Row>, view: View<Row>): Report {
  return async (client, { io, json, quota }) => {
    const say = (line: string) => void io.stderr.write(`${inert(line)}\n`);
    const results: Results<Row> = { rows: [], unreadable: 0, remaining: null, sandbox: false, notes: [] };
    const print = () => {
      io.stdout.write(`${json ? inertJson(results.rows.map(view.json), 2) : view.table(results.rows)}\n`);
    };
    try {
      await read({ client, results, progress: say });
      if (results.rows.length === 0 && results.unreadable > 0) {
        throw new CommandFailure('The vendor sent rows, but none in a form that leakbell can read.');
      }
      if (results.rows.length > 0 || json) print();
      if (results.rows.length === 0) say('No results.');
    } catch (error) {
      if (results.rows.length > 0) {
        print();
        say(`Incomplete: ${count(results.rows.length, 'row')} read before the lookup stopped.`);
      }
      throw error;
    } finally {
      if (results.unreadable > 0) say(`${count(results.unreadable, 'row')} could not be read.`);
      results.notes.forEach(say);
      if (results.remaining !== null) say(`${count(results.remaining, `${quota} credit`)} left.`);
      if (results.sandbox) say(SANDBOX_WARNING);
    }
  };
}
