import assert from 'node:assert/strict';
import { caseName } from '../src/cases/case.ts';
import { listCases } from '../src/cases/queries.ts';
import { operator } from '../src/targets/actor.ts';
import { medians, RUNS } from './medians.ts';
import { atMost, rounded, show, type Target } from './report.ts';
import { ORGANISATIONS, openFilledRig, serve, TOKENS } from './site.ts';

const SIZES = [10_000, 1_000_000];
const ACCOUNT = /user\d+@client/;

type Site = Awaited<ReturnType<typeof openSite>>;

/** Median times of pages and the API over HTTP, and of commands without Node's start. */
export async function benchPages(): Promise<Target[]> {
  const sites: Site[] = [];
  for (const findings of SIZES) sites.push(await openSite(findings));
  const views: Record<string, (site: Site) => unknown> = {
    overview: ({ load }) => load('/'),
    queue: ({ load }) => load('/cases'),
    'queue, unassigned': ({ load }) => load('/cases?view=unassigned'),
    'queue, scoped': ({ load }) => load('/cases', 'scoped'),
    'page of the largest case': ({ load, dump }) => load(`/cases/${dump}`),
    accounts: ({ load }) => load('/accounts', 'everything', ACCOUNT),
    'accounts of the largest case': ({ load, dump }) => load(`/accounts?case=${dump}`, 'everything', ACCOUNT),
    'page of one account': ({ load }) =>
      load(`/accounts/user0@${ORGANISATIONS[0]}`, 'everything', /Timeline/),
    'API accounts': ({ ask }) => ask('/accounts'),
    'API cases': ({ ask }) => ask('/cases'),
    'API cases, scoped': ({ ask }) => ask('/cases', 'scoped'),
    'API events': ({ ask }) => ask('/events'),
    'API events, scoped': ({ ask }) => ask('/events', 'scoped'),
    'leakbell cases': ({ command }) => command(/^C-\d+ /m, 'cases'),
    'leakbell cases, overdue': ({ command }) => command(/^No case/, 'cases', '--overdue'),
    'leakbell accounts': ({ command }) => command(ACCOUNT, 'accounts'),
    'leakbell status': ({ command }) => command(/^Cases: +[1-9]/m, 'status'),
  };
  const times: [string, number[]][] = [];
  for (const [name, view] of Object.entries(views)) {
    times.push([name, await medians(sites.map((site) => () => view(site)))]);
  }
  await Promise.all(sites.map(({ close }) => close()));

  const rows = times.map(([name, bySize]) => [name, ...bySize.map(rounded)]);
  show(`Pages, median of ${RUNS}`, ['view', ...SIZES.map((size) => `ms at ${size}`)], rows);
  return times.map(([name, [small, large]]) => atMost(`${name}, large ÷ small`, large / small, 3, '×'));
}

async function openSite(findings: number) {
  const rig = await openFilledRig(findings);
  const { url, close } = await serve(rig);
  async function signIn(token: string): Promise<string> {
    const body = new URLSearchParams({ token });
    const { headers } = await fetch(`${url}/sign-in`, {
      method: 'POST',
      headers: { origin: url },
      body,
      redirect: 'manual',
    });
    return headers.get('set-cookie')?.split(';')[0] ?? '';
  }
  const cookies = { everything: await signIn(TOKENS.everything), scoped: await signIn(TOKENS.scoped) };
  const [dump] = listCases(rig.context, operator(), {
    kinds: ['combolist'],
    organisations: ORGANISATIONS.slice(0, 1),
  });
  assert.ok(dump && dump.count > 0.19 * findings);

  return {
    dump: caseName(dump.id),
    async command(expected: RegExp, ...args: string[]) {
      assert.match((await rig.cli(...args)).stdout, expected);
    },
    async load(path: string, user: keyof typeof TOKENS = 'everything', expected = /C-\d+ · client/) {
      const page = await (await fetch(url + path, { headers: { cookie: cookies[user] } })).text();
      assert.match(page, expected);
    },
    async ask(path: string, user: keyof typeof TOKENS = 'everything') {
      const reply = await fetch(`${url}/api/v1${path}`, {
        headers: { authorization: `Bearer ${TOKENS[user]}` },
      });
      assert.equal((await reply.json()).items.length, 100);
    },
    close: () => close().then(rig.close),
  };
}
