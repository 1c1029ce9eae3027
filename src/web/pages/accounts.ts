import type { Account } from '../../accounts/account.ts';
import { contradictionIn, type Marking, markAccounts } from '../../accounts/marking.ts';
import { countAccounts } from '../../accounts/queries.ts';
import {
  type AccountSearch,
  narrowedTo,
  plainSearchOf,
  STATE_WORDS,
  searchAccounts,
  searchOf,
} from '../../accounts/search.ts';
import { ACCOUNT_CSV, namePhrase } from '../../accounts/wording.ts';
import { csvOf } from '../../base/text/csv.ts';
import { count } from '../../base/text/wording.ts';
import { utcDay } from '../../base/time.ts';
import { caseName } from '../../cases/case.ts';
import { Refused } from '../../cases/refusal.ts';
import { accountDetails, withContainment } from '../../directories/containment/of-account.ts';
import { domainsKnownTo, knownWord } from '../../findings/filter-words.ts';
import { accountView } from '../views/account.ts';
import { accountsView } from '../views/accounts.ts';
import { markIn, type Retry, versionOfAccount } from './form.ts';
import { accountPath, type ListQuery, listPath, parseListQuery, severitiesOf } from './list-query.ts';
import { type Result, withWarnings } from './outcome.ts';
import { NotFound, type PageRequest } from './page-request.ts';
import { PAGE_SIZE, previousPage } from './paging.ts';

const ROWS_PER_TURN = 200;

export function showAccounts(request: PageRequest) {
  const { c, context, actor, now } = request;
  const { format, ...query } = parseListQuery('accounts', new URL(c.req.url).search);
  const search = searchIn(request, query);
  if (format !== undefined && knownWord('format', ['html', 'csv'], format) === 'csv')
    return download(request, search);

  const { items, next } = searchAccounts(context, actor, search, PAGE_SIZE, query.before);
  if (items.length === 0 && query.before) return request.goTo(listPath('accounts', previousPage(query)));
  const person = search.name === undefined ? null : accountsIn(request, { ...query, state: 'all' });
  const tabs = STATE_WORDS.map((state) => {
    const { states = [] } = plainSearchOf({ state: [state] });
    const total =
      person?.filter((one) => states.includes(one.state)).length ??
      countAccounts(context, actor, { ...search, states }).total;
    return { state, total, isCurrent: states.join() === search.states?.join() };
  });
  const domains = domainsKnownTo(context.settings, actor);
  return request.show(
    accountsView({ items: withContainment(context.db, items), next, query, tabs, domains, now }),
  );
}

export function showAccount(request: PageRequest) {
  const candidates = candidatesAt(request);
  return candidates.length > 1
    ? request.goTo(listPath('accounts', { q: request.c.req.param('account') }))
    : request.show(pageOf(request, onlyOf(candidates), request.retry));
}

export function changeAccount(request: PageRequest) {
  const { context, actor } = request;
  return request.act(
    async (form) => {
      const account = onlyOf(candidatesAt(request));
      if (actor.role === 'responder' && form.get('version') !== versionOfAccount(account))
        throw new Refused(
          'stale',
          'This account has changed since you opened it. Look it over, then try again.',
        );
      const marking = { names: [account.name], status: markIn(form), note: form.get('note') ?? undefined };
      const { accounts } = markAccounts(context, narrowedTo(actor, [account.organisation]), marking);
      // Undo goes by cases, and an account may have leaks that have outlived theirs.
      return { ...describeMarked(accounts, marking.status), leadsTo: accountPath(account), done: [] };
    },
    (retry) => pageOf(request, onlyOf(candidatesAt(request)), retry),
  );
}

/** `3 accounts were resolved.`, with what the directory contradicts. */
export function describeMarked(
  accounts: Account[],
  status: Marking['status'],
): Pick<Result, 'message' | 'tone'> {
  const [only, other] = accounts;
  const who = only && !other ? `${namePhrase(only)} was` : `${count(accounts.length, 'account')} were`;
  const warning = status === 'resolved' ? contradictionIn(accounts) : null;
  return withWarnings(`${who} ${status === 'open' ? 'reopened' : status}.`, warning ? [warning] : []);
}

function searchIn({ context, actor }: PageRequest, query: ListQuery): AccountSearch {
  const { q, org, state } = query;
  return searchOf(context, actor, {
    account: q,
    case: query.case,
    org: org ? [org] : undefined,
    state: state ? [state] : undefined,
    severity: severitiesOf(query),
  });
}

/** @param query one that names a person */
function accountsIn(request: PageRequest, query: ListQuery): Account[] {
  return searchAccounts(request.context, request.actor, searchIn(request, query), PAGE_SIZE).items;
}

/** Several, if several organisations have an account of that name and the address names none of them. */
function candidatesAt(request: PageRequest): Account[] {
  const { req } = request.c;
  return accountsIn(request, { q: req.param('account') ?? '', org: req.query('org') });
}

function onlyOf([only, other]: Account[]): Account {
  if (only && !other) return only;
  throw new NotFound(
    'No such account',
    'Nothing is known to have leaked under that name, or it has been erased.',
  );
}

function pageOf({ context, actor, now }: PageRequest, account: Account, retry?: Retry) {
  return accountView(accountDetails(context, actor, account), actor, now, retry);
}

/** It is sent as it is read, and the worker gets a turn between its parts. A failure breaks the download off. */
function download({ c, context, actor, now }: PageRequest, search: AccountSearch) {
  function* batches(): Generator<Account[]> {
    for (let after: string | undefined | null; after !== null; ) {
      const { items, next } = searchAccounts(context, actor, search, ROWS_PER_TURN, after);
      yield items;
      after = next;
    }
  }
  const pieces = csvOf(ACCOUNT_CSV, batches());
  const body = new ReadableStream({
    async pull(stream) {
      await context.pause();
      const { done, value } = await pieces.next();
      if (done) stream.close();
      else stream.enqueue(Buffer.from(value));
    },
  });
  const name = ['accounts', search.caseId && caseName(search.caseId), utcDay(now)].filter(Boolean).join('-');
  return c.body(body, 200, {
    'Content-Type': 'text/csv; charset=utf-8',
    'Content-Disposition': `attachment; filename="${name}.csv"`,
  });
}
