import type { Context } from '../app/context.ts';
import type { App } from '../app/wiring.ts';
import { listSome } from '../base/text/wording.ts';
import { instanceIdOf } from '../db/instance.ts';
import {
  asDirectoryError,
  type Directory,
  DirectoryError,
  type PermissionCheck,
} from '../directories/directory.ts';
import { targetsOf, watchedLists } from '../polling/watched.ts';
import type { Client } from '../vendor/client/client.ts';
import { isApiError } from '../vendor/client/errors.ts';
import { SANDBOX_WARNING } from '../vendor/client/page.ts';
import { eachKey, keyLabel } from '../vendor/keys.ts';
import { knownBalances } from '../vendor/quotas/credits.ts';
import { SOURCE_NAMES, sourceOf } from '../vendor/sources/registry.ts';
import { fetchWatchlist, lookalikeDomains } from '../vendor/watchlist.ts';

const PURPOSES: Record<PermissionCheck['purpose'], string> = {
  admins: 'to tell who is an admin',
  'disabled-accounts': 'to tell who is disabled',
  'password-dates': 'to tell when a password was changed',
  'revoke-sessions': 'to end sessions',
  'require-reset': 'to require a new password',
};

interface Result {
  verdict: 'ok' | 'off' | 'FAILED';
  subject: string;
  text: string;
}

/** Results come one by one, since the throttle makes the vendor's take a while. */
export async function* liveChecks(app: App): AsyncGenerator<Result> {
  for (const context of eachKey(app.context)) {
    const { key } = keyLabel(context.settings);
    for await (const result of checkVendor(context, app.clientOf(context.settings.key)))
      yield key ? { ...result, subject: `${key} ${result.subject}` } : result;
  }
  if (app.config.redis) yield await checkRedis(app.config.redis, instanceIdOf(app.context.db));
  for (const channel of app.context.channels) {
    const { name } = channel;
    const outcome = await channel.verify?.();
    if (outcome?.result === 'delivered')
      yield { verdict: 'ok', subject: name, text: 'the server takes our connection' };
    else if (outcome) yield { verdict: 'FAILED', subject: name, text: outcome.reason };
  }
  for (const [organisation, directory] of app.context.directories) {
    const subject = `${organisation} directory`;
    for await (const result of checkDirectory(app, organisation, directory)) yield { subject, ...result };
  }
}

/** With `contain`, the permission for the directory's first action must be granted. The others are only named. */
async function* checkDirectory(
  { config, context: { signal } }: App,
  key: string,
  directory: Directory,
): AsyncGenerator<Omit<Result, 'subject'>> {
  const mayAct = config.domains.some(({ organisation }) => organisation?.key === key && organisation.contain);
  const account = await directory.anyAccount(signal).catch(asDirectoryError);
  const hasFailed = account instanceof DirectoryError;
  if (hasFailed) yield { verdict: 'FAILED', text: account.message };
  else if (account) yield { verdict: 'ok', text: `signed in to ${directory.label}, and read one user` };
  else
    yield {
      verdict: 'FAILED',
      text: `${directory.label} shows no user; give leakbell a role that can read them`,
    };
  if (hasFailed && account.kind !== 'refused') return;

  const checks = await directory.checkPermissions(hasFailed ? undefined : account, signal);
  for (const { purpose, permission, isGranted, remark } of checks) {
    if (!mayAct && directory.actions.some((action) => action === purpose)) continue;
    const state = isGranted === null ? 'could not be tested' : isGranted ? 'is granted' : 'is missing';
    const verdict = isGranted
      ? 'ok'
      : isGranted === false && purpose === directory.actions[0]
        ? 'FAILED'
        : 'off';
    yield { verdict, text: `${permission}, ${PURPOSES[purpose]}, ${state}${remark ? `: ${remark}` : ''}` };
  }
}

async function* checkVendor(context: Context, client: Client): AsyncGenerator<Result> {
  const { settings } = context;
  const lists = watchedLists(context).filter((list) => targetsOf(settings, list).keys.includes(settings.key));
  for (const list of SOURCE_NAMES.flatMap((name) => lists.find(({ source }) => source === name) ?? [])) {
    const { source } = list;
    try {
      const query = { about: targetsOf(settings, list).asked, limit: 1, page: 1 };
      const watch = {
        domains: new Map(),
        hasSeen: () => false,
        formerId: () => undefined,
        stored: () => undefined,
      };
      const { sandbox } = await sourceOf(source).read(client, query, watch);
      if (sandbox) {
        yield { verdict: 'FAILED', subject: 'vendor', text: SANDBOX_WARNING };
        return;
      }
      yield { verdict: 'ok', subject: source, text: 'in your plan' };
      if (source === 'lookalikes') yield await checkWatchlist(context, client);
    } catch (error) {
      if (!isApiError(error)) throw error;
      const isAccountWide = error.kind === 'key' || error.kind === 'network';
      yield {
        verdict: error.kind === 'plan' ? 'off' : 'FAILED',
        subject: isAccountWide ? 'vendor' : source,
        text: error.message,
      };
      if (isAccountWide) return;
    }
  }
  const credits = knownBalances(context).map(({ quota, remaining }) => `${remaining} ${quota}`);
  yield {
    verdict: 'ok',
    subject: 'credits',
    text: credits.length > 0 ? `${credits.join(', ')} left` : 'no reply gave a count',
  };
}

async function checkWatchlist(context: Context, client: Client): Promise<Result> {
  const { listed } = await fetchWatchlist(client);
  const subject = 'watchlist';
  if (!listed) return { verdict: 'off', subject, text: 'the vendor did not give its list' };
  const missing = lookalikeDomains(context.settings).filter((domain) => !listed.includes(domain));
  if (missing.length === 0)
    return { verdict: 'ok', subject, text: 'the vendor looks for lookalikes of every domain' };
  const text = `add ${listSome(missing, 20)} to the vendor's watchlist with "leakbell watchlist --add-missing", or no lookalikes will be found`;
  return { verdict: 'FAILED', subject, text };
}

async function checkRedis(url: string, instanceId: string): Promise<Result> {
  const { runTrialJob } = await import('../../jobs/trial-job.ts');
  const failure = await runTrialJob(url, instanceId);
  return { verdict: failure === null ? 'ok' : 'FAILED', subject: 'redis', text: failure ?? 'it ran a job' };
}
