import type { Command } from 'commander';
import type { Context, Settings } from '../app/context.ts';
import { type Erasable, type Extent, planErasure, wipeFiles } from '../app/erase.ts';
import { planOrganisationErasure } from '../app/erase-organisation.ts';
import type { Io } from '../app/io.ts';
import { asciiHost } from '../base/text/hosts.ts';
import { inert, refang } from '../base/text/inert-text.ts';
import { count, listSome } from '../base/text/wording.ts';
import { ERASED, isOnePerson } from '../findings/eraser.ts';
import { organisationsIn } from '../reports/report/organisations.ts';
import { EVERYBODY } from '../targets/actor.ts';
import { organisationKeyOf } from '../targets/domain.ts';
import { labelOf } from '../targets/watched.ts';
import { CommandFailure, UsageError } from './errors.ts';
import { addExamples } from './examples.ts';
import { typedDomain } from './named.ts';
import { print } from './output.ts';
import { withDatabase } from './with-database.ts';

const LONGEST_SUBJECT = 1000;

const STILL_HELD =
  'Backups still hold it, and so does any leakbell.db.schema-N.bak in the data folder. ' +
  'So do exports, logs, the people file and messages that were already delivered.';

interface Flags {
  domain?: string[];
  subject?: string[];
  org?: string[];
  yes?: boolean;
}

export function registerPurge(program: Command, io: Io): void {
  // Collected, or a second --subject would silently replace the first.
  const collect = (typed: string, before: string[] = []) => [...before, typed];
  const command = program
    .command('purge')
    .description('erase a person, a domain or an organisation from the database')
    .option('--subject <subject>', 'a whole address or username, in any letter case', collect)
    .option('--domain <domain>', 'a domain, watched or not', collect)
    .option('--org <key>', 'an organisation, also one that has left the config', collect)
    .option('--yes', 'erase it; without this, only show what would go')
    .action((flags: Flags) => {
      const target = targetOf(flags);
      // An undelivered alert is rewritten as its channel would have it.
      return withDatabase(command, io, { channels: true }, (context) => purge(context, target, flags, io));
    });
  addExamples(command, 'purge --subject a.user@example.com', 'purge --domain example.org --yes');
}

function targetOf({ domain = [], subject = [], org = [] }: Flags): Erasable {
  const [typed, ...more] = [...domain, ...subject, ...org];
  if (typed === undefined || more.length > 0)
    throw new UsageError('Give one --subject or one --domain or one --org.');
  if (org.length > 0) return { organisation: asciiHost(refang(typed)) };
  if (domain.length > 0) return { domain: typedDomain(typed) };
  if (!typed.trim()) throw new UsageError('--subject is empty.');
  if (typed.length > LONGEST_SUBJECT)
    throw new UsageError(`--subject is longer than ${count(LONGEST_SUBJECT, 'character')}.`);
  return { subject: typed.trim().replace(/^(?:mailto:|<)(\S+@[^\s>]+)>?$/i, '$1') };
}

async function purge(context: Context, target: Erasable, { yes }: Flags, io: Io): Promise<void> {
  const name = inert(Object.values(target).join());
  const { extent, carryOut } =
    'organisation' in target
      ? planOrganisationErasure(context, knownKey(context, target.organisation))
      : planErasure(context, target);
  const summary = (verb: string, lines: string[]) =>
    lines.length > 0 ? [`${verb} ${name}:`, ...lines].join('\n  ') : `Nothing stored names ${name}.`;
  const wordStays =
    'subject' in target &&
    !isOnePerson(target.subject) &&
    `${name} is no address, so the same text in other findings and their notes may mean something else, and can stay. ` +
      'To see those findings, search for it with "leakbell findings --text".';
  const stillWatched = stillWatchedAdvice(context.settings, target, name);
  if (!yes)
    return print(
      io,
      summary('This would erase', linesOf(extent)),
      wordStays,
      stillWatched,
      'Nothing was changed. Add --yes to erase.',
      STILL_HELD,
    );

  const erased = await carryOut();
  // Also when nothing was left to remove: an earlier purge or pruning may have left text in the files.
  const isWiped = await wipeFiles(context);
  const wiped = isWiped && 'The database file was rebuilt and its write-ahead log emptied.';
  print(io, summary('Erased', linesOf(erased)), wiped, wordStays, stillWatched, STILL_HELD);
  if (isWiped) return;
  throw new CommandFailure(
    'The text may still be in leakbell.db and leakbell.db-wal, because another program is reading the database ' +
      'and its write-ahead log could not be emptied. Let that end (a backup, or an open sqlite3 shell), and run this again.',
  );
}

/** A slip must not pass for an organisation of which nothing is stored. */
function knownKey(context: Context, key: string): string {
  const keys = organisationsIn(context, EVERYBODY).flatMap((one) => (one.key === ERASED ? [] : one.key));
  if (keys.includes(key)) return key;
  throw new UsageError(
    `--org "${inert(key, 40)}" is unknown, or is erased already. The choices are ${listSome(keys, 20) || 'none'}.`,
  );
}

function stillWatchedAdvice({ domains }: Settings, target: Erasable, name: string): string | false {
  const advice = 'remove it from the config, restart the worker and purge again.';
  if (!('subject' in target)) {
    const isStill = [...domains.values()].some(
      (one) => ('domain' in target ? one.name : organisationKeyOf(one)) === name,
    );
    const stays = 'so its name and how far it has been read stay, and new findings will be stored';
    return isStill && `${name} is still watched, ${stays}. To erase those too, ${advice}`;
  }
  const isWatched = [...domains.values()].some((domain) => labelOf(target.subject, domain) !== undefined);
  return (
    isWatched && `${name} is still a watched address, so new findings will be stored. To stop that, ${advice}`
  );
}

function linesOf({
  findings,
  cases,
  history,
  otherFindings,
  notes,
  items,
  messages,
  records,
}: Extent): string[] {
  const parts: [number, string, string][] = [
    [findings, 'finding', ''],
    [cases, 'case', ''],
    [notes, 'note', ''],
    [history, 'detail', ' in the history of cases'],
    [items, 'waiting alert', ''],
    [otherFindings, 'other finding', ': only what concerns it'],
    [messages, 'undelivered message', ': only what concerns it'],
    [records, 'record', ' of polls, health and containment'],
  ];
  return parts
    .filter(([amount]) => amount > 0)
    .map(([amount, noun, rest]) => `${count(amount, noun)}${rest}`);
}
