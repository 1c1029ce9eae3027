import { describe, expect, test } from 'vitest';
import { renderText } from '../../src/alerts/cards/text.ts';
import { DAY, HOUR, MINUTE } from '../../src/base/time.ts';
import { instanceIdOf } from '../../src/db/instance.ts';
import { announce } from '../../src/health/announce.ts';
import { announcedSlot } from '../../src/health/notice.ts';
import { PAGER, startOutboxRig } from '../support/outbox-rig.ts';
import { startRig } from '../support/rig.ts';
import { contentOf } from './channels/notices.ts';

const textOf = ({ notice, createdAt }) => renderText(contentOf(notice, createdAt), { color: false });
const tried = (rig) => rig.attempts.filter(({ channel }) => channel === 'chat');
const delivered = (rig) => tried(rig).filter(({ outcome }) => outcome.result === 'delivered');

async function start() {
  const rig = await startOutboxRig({
    chat: { type: 'slack' },
    hook: { type: 'webhook' },
    pager: { ...PAGER, health: true },
  });
  const since = rig.clock.now();
  const problem = (key) => ({ key, title: `Trouble ${key}`, advice: `Mend ${key}.`, since, domains: [] });
  /** One health check that finds these problems, and the deliveries after it. */
  async function check(...keys) {
    announce(rig.context, () => keys.map((key) => ({ ...problem(key), blocking: true })));
    await rig.deliver(2 * MINUTE);
  }
  return { rig, check };
}

describe('health notices that wait together', () => {
  test('reach people as one message after a restart, and a webhook one by one', async () => {
    const rig = await startRig();
    await rig.sweep();
    rig.attempts.length = 0;
    rig.clock.advance(2 * DAY);
    Object.assign(rig.vendor.account, { watchlist: [] });
    rig.vendor.data.addRaw('stealer', 'example.com', null);
    rig.vendor.onRequest(({ body }) => (body.type === 'combolist' ? 'server-error' : undefined));
    await rig.restart();
    await rig.sweep();

    const titles = rig.notices('hook', 'health').map(({ problem }) => problem.title);
    expect(titles.length).toBeGreaterThan(2);
    expect(delivered(rig)).toHaveLength(1);
    for (const title of titles) expect(textOf(delivered(rig)[0])).toContain(title);
  });

  test('name every problem of one check, while a pager opens and resolves an incident for each', async () => {
    const { rig, check } = await start();
    const keys = ['a', 'b', 'c', 'd', 'e', 'f'];
    await check(...keys);
    await check();

    const texts = delivered(rig).map(textOf);
    expect(texts).toHaveLength(2);
    expect(texts[0]).toMatch(/^leakbell has a problem · 6 problems\n/);
    expect(texts[0]).toContain('What to do: Mend a.');
    expect(texts[1]).toMatch(/^leakbell has recovered · 6 problems have ended\n/);
    for (const text of texts) for (const key of keys) expect(text).toContain(`Trouble ${key}`);
    expect(rig.notices('hook', 'health')).toHaveLength(12);
    for (const events of [rig.triggers(), rig.resolves()])
      expect(events.map(({ dedup_key }) => dedup_key)).toEqual(
        keys.map((key) => `${key}/${instanceIdOf(rig.context.db)}`),
      );
  });

  test('follow as one when a channel is back, after the one that may have arrived, which is unchanged', async () => {
    const { rig, check } = await start();
    rig.receiver.replyWith(503);
    for (const keys of [['a'], ['a', 'b'], ['a', 'b', 'c'], ['c', 'd'], ['d']]) await check(...keys);
    rig.receiver.replyWith(200);
    await rig.deliver(MINUTE);

    expect(delivered(rig)).toHaveLength(2);
    const [first, summary] = delivered(rig);
    for (const { id, notice, createdAt } of tried(rig).slice(0, -1))
      expect(first).toMatchObject({ id, notice, createdAt });
    expect(textOf(summary)).toMatch(/^leakbell has a problem · 1 problem, and 3 have ended\n/);
    expect(textOf(summary).match(/Ended: Trouble \w|Mend \w/g)).toEqual([
      'Mend d',
      ...['b', 'c', 'a'].map((key) => `Ended: Trouble ${key}`),
    ]);
  });

  test('wait a day at most behind one that always fails, and never overtake it on its own problems', async () => {
    const { rig, check } = await start();
    rig.receiver.replyWith(({ json }) => (JSON.stringify(json).includes('Mend a') ? 503 : 200));
    await check('a', 'b');
    await check('a', 'c');
    await rig.deliver(DAY + HOUR, HOUR);
    expect(delivered(rig).map(({ notice }) => notice)).toMatchObject([{ problem: { key: 'c' } }]);

    rig.receiver.replyWith(200);
    await rig.deliver(HOUR, HOUR);
    expect(delivered(rig).slice(1)).toMatchObject([
      { notice: { type: 'health-summary' } },
      { notice: { state: 'ended', problem: { key: 'b' } } },
    ]);
  });
});

test('health notices that waited tell a channel no more than the scope that it has gained', async () => {
  const { rig } = await start();
  const problem = { detail: 'Raw words', advice: 'Run a command.', since: 1, domains: [], blocking: true };
  const problems = [
    { ...problem, key: 'storage', title: 'The disk is full' },
    { ...problem, key: 'parked/birch', title: 'Channel birch refused', channel: { name: 'birch' } },
  ];
  announce(rig.context, () => problems);
  const scope = { domains: ['example.com'] };
  await rig.restart({
    channels: {
      chat: { type: 'slack', scope, health: true },
      hook: { type: 'webhook', scope, health: true },
    },
  });
  await rig.deliver(MINUTE);
  const bodies = () => rig.receiver.accepted().filter(({ body }) => body.includes('The disk is full'));
  expect(
    bodies()
      .map(({ path }) => path)
      .sort(),
  ).toEqual(['/chat', '/hook']);
  announce(rig.context, () => []);
  await rig.deliver(MINUTE);
  expect(rig.receiver.requests.map(({ body }) => body).join()).not.toMatch(/Raw words|birch/);
});

describe("a pager's health incident", () => {
  const keysOf = (events) => events.map(({ dedup_key }) => dedup_key);

  test('is not resolved by another instance with the same routing key', async () => {
    const [one, other] = [await start(), await start()];
    await one.check('a');
    await other.check('a');
    await other.check();
    expect(keysOf(other.rig.resolves())).toEqual(keysOf(other.rig.triggers()));
    expect(keysOf(other.rig.resolves())).not.toEqual(keysOf(one.rig.triggers()));
  });

  test("that was opened under the problem's own key is reminded of and resolved under it", async () => {
    const { rig, check } = await start();
    const problem = { key: 'a', title: 'Trouble a', advice: 'Mend a.', since: 1, domains: [] };
    announcedSlot(rig.context.db, 'pager').set({ a: { problem, at: rig.clock.now() - DAY } });
    await check('a');
    await check();
    await check('a');
    expect(keysOf(rig.resolves())).toEqual(['a']);
    expect(keysOf(rig.triggers())).toEqual(['a', expect.stringMatching(/^a\/./)]);
  });
});
