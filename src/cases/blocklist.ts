import { getDomain } from 'tldts';
import { groupBy } from '../base/group-by.ts';
import { isWithin } from '../base/text/hosts.ts';
import { FilterRefused, knownOrganisation, knownWord } from '../findings/filter-words.ts';
import { STATUSES, type Status } from '../findings/finding.ts';
import { findIgnoreRule } from '../findings/ignore.ts';
import { lookalikesNamed, type StoredLookalike } from '../findings/search.ts';
import { type Actor, mayKnow, type Reader } from '../targets/actor.ts';
import { accountDomainsOf } from '../targets/domain.ts';
import { knownAppHosts } from '../targets/login-class.ts';
import { type Case, caseName } from './case.ts';
import type { CaseContext, CaseSettings } from './context.ts';
import { worstFindings } from './members.ts';
import { getCase } from './table.ts';

/** A name that is blocked, with everything below it. */
export interface Blocked {
  name: string;
  /** The watched domain that it imitates. */
  domain: string;
  caseId: number;
}

export interface Blocklist {
  /** In the order of their names. */
  blocked: Blocked[];
  /** Those that were selected, but are not safe to block. Their names are vendor text. */
  leftOut: (Blocked & { reason: string })[];
}

/** The last label must look like a top-level domain, so that no name can be an IP address, or an RPZ trigger such as `rpz-ip`. */
const HOST_NAME = /^(?:(?!-)[a-z\d-]{1,63}(?<!-)\.)+(?:[a-z]{2,63}|xn--[a-z\d-]{1,59}(?<!-))$/;
/** A zone's own name is added to each of its names, and one that then passes 253 characters spoils the whole zone. */
const LONGEST_NAME = 190;

/**
 * The lookalikes that a person has confirmed, or with `status` all whose case has one of those statuses.
 * @throws FilterRefused
 */
export function blocklistOf(
  context: CaseContext,
  actor: Actor,
  typed: { org?: string[]; status?: string[] },
): Blocklist {
  const statuses = typed.status?.map((word) => knownWord('status', STATUSES, word));
  if (statuses?.includes('dismissed'))
    throw new FilterRefused('status cannot be dismissed: a dismissed name is never blocked.');
  const organisations = typed.org?.map((key) => knownOrganisation(context, actor, key));
  const reader = { ...actor, organisations: organisations ?? actor.organisations };
  const objectionTo = createObjector(context, reader);

  const chosen = selectedCases(context, statuses).flatMap((id) => {
    const one = getCase(context.db, id);
    const lookalike = one && mayKnow(reader, one.organisation) && lookalikeOf(context, one);
    if (!lookalike) return [];
    return {
      name: lookalike.subject,
      domain: lookalike.domain,
      caseId: id,
      reason: objectionTo(one, lookalike),
    };
  });
  const list: Blocklist = { blocked: [], leftOut: [] };
  const byName = groupBy(chosen, ({ name }) => name);
  for (const name of [...byName.keys()].sort()) {
    const cases = byName.get(name) ?? [];
    const best = cases.find(({ reason }) => reason === null) ?? cases[0];
    if (!best) continue;
    const { reason, ...entry } = best;
    if (reason === null) list.blocked.push(entry);
    else list.leftOut.push({ ...entry, reason });
  }
  return list;
}

/** Whether a lookalike's case puts it on its organisation's block list, in a sentence. Null for another kind of case. */
export function blockingPhrase(context: CaseContext, caseId: number): string | null {
  const one = getCase(context.db, caseId);
  const lookalike = one && lookalikeOf(context, one);
  if (!lookalike) return null;
  const subject = `The lookalike of ${caseName(caseId)}`;
  const reader = { scope: null, organisations: [one.organisation] };
  const objectionTo = createObjector(context, reader);
  const isBlocked = casesNamed(context, reader, lookalike.subject).some(
    (other) => other.confirmedAt !== null && objectionTo(other, lookalike) === null,
  );
  if (isBlocked) return `${subject} is now on the block list. If it is yours or harmless, dismiss the case.`;
  const objection = one.status === 'dismissed' ? 'it was dismissed' : objectionTo(one, lookalike);
  return objection
    ? `${subject} is not on the block list: ${objection}.`
    : `${subject} is not on the block list. To put it there, acknowledge or resolve this case by itself.`;
}

function selectedCases({ db }: CaseContext, statuses?: Status[]): number[] {
  if (!statuses) return db.sql<number>('SELECT id FROM cases WHERE confirmed_at IS NOT NULL').pluck().all();
  return db
    .sql<number>(
      "SELECT id FROM cases WHERE kind = 'lookalike' AND status IN (SELECT value FROM json_each(?))",
    )
    .pluck()
    .all(JSON.stringify(statuses));
}

function lookalikeOf({ db }: CaseContext, { id, kind }: Case): StoredLookalike | undefined {
  const [worst] = kind === 'lookalike' ? worstFindings(db, { caseId: id }, 1) : [];
  return worst?.kind === 'lookalike' ? worst : undefined;
}

/** One name has a case in each organisation that it imitates, and another there if it was history before it was news. */
function casesNamed({ db }: CaseContext, reader: Reader, name: string): Case[] {
  const findings = lookalikesNamed(db, name).filter(({ organisation }) => mayKnow(reader, organisation));
  return [...new Set(findings.map(({ caseId }) => caseId))].flatMap((id) => getCase(db, id) ?? []);
}

/** Makes a function that says why a case's lookalike must not be blocked, or answers null. */
function createObjector(context: CaseContext, reader: Reader) {
  const { settings, clock } = context;
  const { domains, hosts } = namesInUse(settings);

  return (one: Case, lookalike: StoredLookalike): string | null => {
    const name = lookalike.subject;
    if (name.length > LONGEST_NAME) return 'it is too long';
    if (!HOST_NAME.test(name)) return 'it is not a valid host name';
    const isConfigured =
      domains.some((own) => isWithin(name, own)) || hosts.some((own) => isWithin(own, name));
    // One reason serves for both, so that a client cannot tell another client's name from a well-known one.
    if (isShared(name) || isConfigured) return 'blocking it would also block legitimate sites or mail';
    if (findIgnoreRule(settings.ignore, lookalike, clock.now())) return 'an ignore rule matches it';
    // Only a later confirmation by the same organisation overrules a dismissal.
    const dismissal = casesNamed(context, reader, name).find(
      ({ status, organisation, closedAt }) =>
        status === 'dismissed' &&
        (organisation !== one.organisation || (closedAt ?? 0) >= (one.confirmedAt ?? 0)),
    );
    return dismissal ? `it was dismissed in ${caseName(dismissal.id)}` : null;
  };
}

/** The `domains` that any organisation owns, and the `hosts` that any relies on, those domains included. */
function namesInUse(settings: CaseSettings): Record<'domains' | 'hosts', string[]> {
  const watched = [...settings.domains.values()];
  const domains = [...new Set(watched.flatMap(accountDomainsOf))];
  const others = watched.flatMap(({ loginHosts, organisation }) => [
    ...loginHosts,
    ...(organisation?.staffHosts ?? []),
    ...(organisation?.workApps ?? []),
    ...(organisation?.suppliers.map(({ domain }) => domain) ?? []),
  ]);
  return { domains, hosts: [...new Set([...domains, ...others])] };
}

/** Whether many owners have their names under it: `co.uk`, `github.io`, `okta.com` and `google.com`, but no name below them. */
function isShared(name: string): boolean {
  const ownerOf = (host: string) => getDomain(host, { allowPrivateDomains: true });
  const owner = ownerOf(name);
  // Asking about a name below it catches the suffixes that the list gives with a wildcard.
  return owner !== ownerOf(`a.b.${name}`) || knownAppHosts().some((host) => isWithin(host, name));
}
