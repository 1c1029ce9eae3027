import { accountNamed } from '../accounts/names.ts';
import { accountsOfCase } from '../accounts/of-case.ts';
import { readAccount } from '../accounts/queries.ts';
import { type CaseSummary, caseName } from '../cases/case.ts';
import type { CaseEvent } from '../cases/event.ts';
import { machineStateOf } from '../cases/machines.ts';
import { countMembers, measureMembers, worstFindings } from '../cases/members.ts';
import { publicFinding } from '../cases/public.ts';
import { MOST_FINDINGS_READ } from '../cases/queries.ts';
import { linkTo, stepsLeft, summaryOf, tagged } from '../cases/summary.ts';
import { getCase } from '../cases/table.ts';
import { type AccountOnCard, type Accounts, MOST_ACCOUNTS } from '../findings/company-accounts.ts';
import type { FindingFilter } from '../findings/filter.ts';
import type { Status, TaggedFinding } from '../findings/finding.ts';
import { accountsIn } from '../findings/kinds/account-lines.ts';
import { type Kind, traitsOf } from '../findings/kinds/kinds.ts';
import type { StoredFinding } from '../findings/row.ts';
import type { Severity } from '../findings/severity.ts';
import { type Reader, within } from '../targets/actor.ts';
import { providerAt } from '../targets/company-login.ts';
import { accountDomainsOf, type WatchedDomain } from '../targets/domain.ts';
import type { Omitted } from './cards/model.ts';
import type { AlertContext } from './context.ts';
import type { Audience } from './routing.ts';

/** One case in a message: all of its findings, or those that are news. A list of these is stored as `groups`. */
export interface CaseEntry {
  case: CaseSummary;
  /** In an alert, of a case that is not new. */
  update?: Update;
  kind: Kind;
  domain: string;
  /** The worst of its findings. */
  severity: Severity;
  count: number;
  /** Distinct subjects: accounts, for the three kinds that hold credentials. Null in a huge case. */
  subjects: number | null;
  /** Those of `subjects` that no earlier finding named. Always 0 in a baseline. */
  newSubjects: number;
  accounts?: Accounts;
  /** The organisation's other domains and hosts that it mentions. Like the case's, they are not defanged. */
  ownHosts?: string[];
  /** The worst few, company logins first. Never empty. */
  findings: TaggedFinding[];
  /** The case's page. Ours, so it may be shown as a link. */
  link?: string;
}

export interface Update {
  is: 'overdue' | 'reopened' | 'grown';
  /** Its severity when the channel last heard of it, if it has risen since. */
  was?: Severity;
  /** What people wrote before it was reopened: the last few, oldest first. */
  notes?: CaseEvent[];
}

/** A case that only grew, at the same severity, has not got worse. */
export function hasGotWorse(update: Update | undefined): boolean {
  return update !== undefined && (update.is !== 'grown' || update.was !== undefined);
}

/** Counting the accounts of more findings than this would hold up the worker. A webhook is owed the number. */
const MOST_MEASURED = 50_000;

/**
 * The findings of one case that match `filter`; null if there are none.
 * @param count how many those are, for a filter that the running counts cannot answer
 */
export function describeCase(
  context: AlertContext,
  reader: Reader,
  filter: FindingFilter & { caseId: number },
  count = countMembers(context.db, within(reader, filter)),
  audience: Audience = 'people',
): CaseEntry | null {
  const { db, settings } = context;
  const members = within(reader, filter);
  const stored = worstFindings(db, members);
  const findings = stored.map((finding) => tagged(settings, finding));
  const [worst] = stored;
  const one = getCase(db, filter.caseId);
  const summary = one && summaryOf(context, reader, one);
  if (!worst || !summary) return null;
  const { kind, domain, severity } = worst;
  const isHuge = count > MOST_MEASURED;
  const sizes =
    isHuge && audience !== 'machines'
      ? { count, subjects: null, newSubjects: 0 }
      : measureMembers(db, members);
  const hasAccounts = traitsOf(kind).subjectIs === 'account' && !isHuge && audience !== 'machines';
  const accounts = hasAccounts
    ? withStates(
        context,
        reader,
        summary,
        accountsToTell(context, reader, summary, stored, sizes.subjects ?? 0),
      )
    : undefined;
  return {
    case: summary,
    kind,
    domain,
    severity,
    ...sizes,
    accounts,
    ownHosts: ownHostsIn(settings.domains.get(domain), [findings, accounts]),
    findings,
    link: linkTo(settings, reader, worst) ?? undefined,
  };
}

/** `stepsLeft`, with what is known of the case's accounts now. */
export function stepsNow(
  context: AlertContext,
  reader: Reader,
  one: CaseSummary,
  finding: StoredFinding,
  status?: Status,
): string[] {
  const hasAccounts = traitsOf(one.kind).subjectIs === 'account' && one.count <= MOST_FINDINGS_READ;
  const accounts = hasAccounts
    ? withStates(context, reader, one, accountsToTell(context, reader, one, [finding], one.accountCount))
    : undefined;
  return stepsLeft(one, finding, accounts, status);
}

function accountsToTell(
  context: AlertContext,
  reader: Reader,
  { id, kind }: CaseSummary,
  worst: StoredFinding[],
  subjects: number,
): Accounts {
  if (kind !== 'stealer')
    return {
      shown: accountsIn(worst.filter((one) => one.kind === 'combolist' || one.kind === 'breach')),
      total: subjects,
    };
  const all = accountsOfCase(context, reader, id);
  const states = all.flatMap(({ sessions }) => sessions?.state ?? []);
  const amount = (wanted: string) => states.filter((state) => state === wanted).length;
  const sessions = states.length > 0 && {
    sessions: { ended: amount('done'), underWay: amount('under way') },
  };
  const machine = machineStateOf(context.db, id);
  return { shown: all.slice(0, MOST_ACCOUNTS), total: all.length, machine, ...sessions };
}

function withStates(context: AlertContext, reader: Reader, one: CaseSummary, accounts: Accounts): Accounts {
  const shown = accounts.shown.map((account): AccountOnCard => {
    const key = accountNamed(context.db, one.organisation, account.username);
    const known = readAccount(context, reader, key, one.id);
    if (!known) return account;
    const { state, isUnchanged, logins } = known;
    const isDealtWith = (host: string) =>
      state === 'exposed' && logins.some((login) => login.site === host && login.state !== 'exposed');
    return { ...account, hosts: account.hosts.filter((host) => !isDealtWith(host)), state, isUnchanged };
  });
  const isLeft = ({ state = 'exposed' }: AccountOnCard) => Number(state === 'exposed');
  return { ...accounts, shown: shown.sort((a, b) => isLeft(b) - isLeft(a)) };
}

/** An identity provider's host is left out, since anybody can have a tenant below it. */
function ownHostsIn(domain: WatchedDomain | undefined, told: unknown): string[] {
  if (!domain) return [];
  const text = JSON.stringify(told).toLowerCase();
  const own = [...accountDomainsOf(domain), ...domain.loginHosts, ...(domain.organisation?.staffHosts ?? [])];
  return own.filter((host) => providerAt(host) === undefined && text.includes(host));
}

export function omittedOf(rest: { count: number }[]): Omitted {
  return { groups: rest.length, findings: rest.reduce((sum, { count }) => sum + count, 0) };
}

/** As a webhook's summaries give it. */
export function publicEntry(entry: CaseEntry) {
  const { kind, domain, severity, count, subjects, newSubjects, link, findings } = entry;
  return {
    key: caseName(entry.case.id),
    kind,
    domain,
    severity,
    count,
    subjects,
    newSubjects,
    link: link ?? null,
    findings: findings.map(publicFinding),
  };
}
