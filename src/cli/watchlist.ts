import type { Command } from 'commander';
import type { Context } from '../app/context.ts';
import type { Io } from '../app/io.ts';
import type { App } from '../app/wiring.ts';
import { count, listSome } from '../base/text/wording.ts';
import type { Client } from '../vendor/client/client.ts';
import { InvalidRequestError, isApiError } from '../vendor/client/errors.ts';
import { REFUSED_PAGE } from '../vendor/client/page.ts';
import { MAX_WATCHLIST_PAGE } from '../vendor/client/parameters.ts';
import { eachKey, hasSeveralKeys, slotOfKey } from '../vendor/keys.ts';
import { watchlistName } from '../vendor/sources/lookalikes.ts';
import { lookalikeDomains, watchlistSlot } from '../vendor/watchlist.ts';
import { CommandFailure } from './errors.ts';
import { addExamples } from './examples.ts';
import { keyHeading } from './key-choice.ts';
import { print } from './output.ts';
import { formatTable } from './table.ts';
import { withApp } from './with-app.ts';

const MOST_PAGES = 100;

export function registerWatchlist(program: Command, io: Io): void {
  const command = program
    .command('watchlist')
    .description("compare the vendor's lookalike watchlist with the config")
    .option('--add-missing', 'add the domains that it lacks; each takes a paid slot')
    .action(({ addMissing = false }) => withApp(command, io, {}, (app) => compareEach(app, io, addMissing)));
  addExamples(command, 'watchlist', 'watchlist --add-missing');
}

/** One vendor account. */
interface Asking {
  context: Context;
  client: Client;
}

/** A key that fails does not keep the others from being compared. */
async function compareEach({ context, clientOf }: App, io: Io, addMissing: boolean): Promise<void> {
  if (!hasSeveralKeys(context.settings)) return compare({ context, client: clientOf() }, io, addMissing);
  const failures: string[] = [];
  for (const own of eachKey(context).filter(({ settings }) => settings.key.domains.size > 0)) {
    print(io, `\n${keyHeading(own.settings)}`);
    await compare({ context: own, client: clientOf(own.settings.key) }, io, addMissing).catch(
      (error: unknown) => {
        if (!(isApiError(error) || error instanceof CommandFailure)) throw error;
        failures.push(`${keyHeading(own.settings)} ${error.message}`);
      },
    );
  }
  if (failures.length > 0) throw new CommandFailure(failures.join('\n  '));
}

async function compare(app: Asking, io: Io, addMissing: boolean): Promise<void> {
  const wanted = lookalikeDomains(app.context.settings);
  const listed = await listEntries(app.client);
  const missing = wanted.filter((domain) => !listed.has(domain));
  const rows = [...new Set([...wanted, ...listed.keys()])].map((domain) => [
    domain,
    wanted.includes(domain) ? 'yes' : 'no',
    listed.get(domain) ?? 'MISSING',
  ]);
  const slots = count(missing.length, 'paid slot');
  print(io, rows.length > 0 && formatTable(['domain', 'lookalikes wanted', 'at the vendor'], rows));
  if (wanted.length === 0)
    return print(io, '\nThe lookalikes source is off, so no domain has to be on the watchlist.');
  if (missing.length === 0) return print(io, '\nEvery domain is on the watchlist.');
  if (!addMissing) {
    const advice = `"leakbell watchlist --add-missing" would take ${slots}.`;
    return print(io, `\nNo lookalikes will be found for ${listSome(missing, 10)}. ${advice}`);
  }
  print(io, `\nAdding ${count(missing.length, 'domain')}, which takes ${slots}. Nothing is removed.`);
  await addAll(app, io, missing);
}

/** Each entry with its status. A list that may not be whole is refused, since adding an entry again may cost a slot. */
async function listEntries(client: Client): Promise<Map<string, string>> {
  const entries = new Map<string, string>();
  const pages = new Set<string>();
  for (let page = 1, read = 0; ; page++) {
    const reply = await client.watchlist({ limit: MAX_WATCHLIST_PAGE, page }).catch((error: unknown) => {
      if (error instanceof InvalidRequestError && error.pastEnd) return REFUSED_PAGE;
      throw error;
    });
    read += reply.rawCount;
    for (const { entry, status = 'listed' } of reply.rows) entries.set(watchlistName(entry), status);
    const isOver = reply.empty || read >= (reply.total ?? Infinity);
    const isSound = reply.unreadable === 0 && !pages.has(reply.fingerprint) && page <= MOST_PAGES;
    if (!isSound || (reply.empty && read < (reply.total ?? 0)))
      throw new CommandFailure(
        "The vendor's watchlist could not be read whole. Look at it in the vendor's portal.",
      );
    if (isOver) return entries;
    pages.add(reply.fingerprint);
  }
}

async function addAll({ client, context }: Asking, io: Io, domains: string[]): Promise<void> {
  for (const [index, entry] of domains.entries()) {
    const { rows } = await client.addToWatchlist({ entry }).catch((error: unknown) => {
      if (!isApiError(error)) throw error;
      throw new CommandFailure(`${error.message}\n  Not added: ${listSome(domains.slice(index), 10)}.`);
    });
    const left = rows[0]?.slotsLeft;
    print(io, `Added ${entry}${left === undefined ? '' : `; ${count(left, 'slot')} left`}.`);
    // The worker looks at the watchlist again, which ends its problem.
    slotOfKey(watchlistSlot, context).update((watchlist) => ({ ...watchlist, nextAt: 0 }));
  }
}
