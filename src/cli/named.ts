import { userInfo } from 'node:os';
import { Option } from 'commander';
import type { Account } from '../accounts/account.ts';
import type { AccountFilter } from '../accounts/queries.ts';
import { searchAccounts } from '../accounts/search.ts';
import type { Channel } from '../alerts/channels/channel.ts';
import type { Context } from '../app/context.ts';
import { inert, refang } from '../base/text/inert-text.ts';
import { normalise } from '../base/text/match.ts';
import { shown } from '../base/text/phrases.ts';
import { listSome } from '../base/text/wording.ts';
import { type CaseSummary, caseIdOf, caseName } from '../cases/case.ts';
import { LEAKBELL } from '../cases/event.ts';
import { findingsStartingWith } from '../cases/findings.ts';
import { caseOf } from '../cases/queries.ts';
import { checkedName } from '../cases/refusal.ts';
import { parseWatchedName } from '../config/domains.ts';
import { Refusal } from '../config/values.ts';
import type { StoredFinding } from '../findings/row.ts';
import { type Actor, operator } from '../targets/actor.ts';
import { CommandFailure, UsageError } from './errors.ts';

// What a person means by an id or a name on the command line.

const IDS_SHOWN = 5;

/** The one finding whose id is, or starts with, what was typed. */
export function findingNamed(context: Context, actor: Actor, typed: string): StoredFinding {
  const prefix = normalise(typed);
  if (!/^[\da-f]{1,16}$/.test(prefix)) {
    throw new UsageError(
      `"${inert(typed, 40)}" is not a finding's id, which is 16 characters of 0-9 and a-f, or the first few of them. ` +
        "A case's looks like C-12.",
    );
  }
  const { findings, wasStored } = findingsStartingWith(context, actor, prefix);
  if (findings.length > 1) {
    const ids = findings.slice(0, IDS_SHOWN).map(({ id }) => id);
    const listed = `${ids.join(', ')}${findings.length > IDS_SHOWN ? ' and more' : ''}`;
    throw new CommandFailure(`${prefix} is ambiguous: it starts ${listed}. Give more of the id.`);
  }
  if (findings[0]) return findings[0];
  throw new CommandFailure(
    wasStored
      ? `Finding ${prefix} is no longer stored: it was pruned after its retention, or purged.`
      : `No finding has an id that starts with ${prefix}. "leakbell findings" lists them.`,
  );
}

export function caseNamed(context: Context, actor: Actor, typed: string): CaseSummary {
  const id = caseIdOf(typed);
  if (id === null) throw new UsageError(`"${inert(typed, 40)}" is not a case's id, which looks like C-12.`);
  const summary = caseOf(context, actor, id);
  if (summary) return summary;
  throw new CommandFailure(`There is no case ${caseName(id)}. "leakbell cases" lists them.`);
}

/** Two clients may each have an `admin`, and what is meant for one must not reach the other. */
export function accountNamed(context: Context, actor: Actor, name: string, filter: AccountFilter): Account {
  const { items } = searchAccounts(context, actor, { ...filter, name }, 1);
  if (items.length > 1) {
    const owners = listSome(
      items.map(({ organisation }) => organisation),
      IDS_SHOWN,
    );
    throw new CommandFailure(`${owners} each have an account ${shown(name)}. Choose one with --org.`);
  }
  if (items[0]) return items[0];
  const id = filter.caseId === undefined ? null : caseName(filter.caseId);
  throw new CommandFailure(
    `There is no account "${shown(name)}"${id ? ` in ${id}` : ''}. ` +
      `"leakbell accounts${id ? ` --case ${id}` : ''} --state all" lists them.`,
  );
}

/** It takes no commas, since a username may hold one. */
export function accountOption(description: string): Option {
  return new Option('--account <name>', `${description}; can be repeated`).argParser(
    (name, before: string[] = []) => [...before, name],
  );
}

export const AS_OPTION = [
  '--as <name>',
  "who the history says did it; by default the system's user name",
] as const;

export function actorNamed(typed: string | undefined): Actor {
  const name = checkedName(typed ?? systemUser());
  if (normalise(name) !== LEAKBELL) return operator(name);
  if (typed === undefined) return operator(`system user ${name}`);
  throw new UsageError(`--as cannot be "${LEAKBELL}", which marks what the worker did by itself.`);
}

/** A container may run under a user id that has no name. */
function systemUser(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`;
  }
}

export function channelNamed(channels: Channel[], name: string): Channel {
  const channel = channels.find((candidate) => candidate.name === name);
  if (channel) return channel;
  const names = channels.map((candidate) => candidate.name);
  throw new UsageError(`There is no such channel. The config has ${listSome(names, 20)}.`);
}

/** A domain in any spelling that the config takes, or as an alert shows it. */
export function typedDomain(typed: string, place = '--domain'): string {
  const domain = parseWatchedName(refang(typed.trim()));
  if (domain instanceof Refusal) throw new UsageError(`${place} "${inert(typed, 80)}" ${domain.cause}.`);
  return domain;
}
