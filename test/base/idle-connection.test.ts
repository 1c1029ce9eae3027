import { describe, expect, onTestFinished, test } from 'vitest';
import { createHttp } from '../../src/base/http/http.ts';
import { balanceOf } from '../../src/vendor/quotas/credits.ts';
import { startReceiver } from '../support/receiver.ts';
import { onlySources, startRig } from '../support/rig.ts';

describe('a connection that is closed as it is reused', () => {
  async function start() {
    const [receiver, http] = [await startReceiver(), createHttp({})];
    onTestFinished(() => Promise.all([receiver.close(), http.close()]));
    async function ask(method) {
      const text = await (await http.fetch(receiver.url, { method })).text();
      // undici frees a connection on the turn after its reply.
      await new Promise(setImmediate);
      return text;
    }
    return { receiver, ask };
  }

  test('has a GET sent again', async () => {
    const { receiver, ask } = await start();
    receiver.replyNext(200, 'reset');
    expect([await ask('GET'), await ask('GET')]).toEqual(['ok', 'ok']);
    expect(receiver.requests).toHaveLength(3);
  });

  test.each(['POST', 'PATCH', 'DELETE'])('has no %s sent again', async (method) => {
    const { receiver, ask } = await start();
    receiver.replyNext(200, 'reset');
    await ask(method);
    await expect(ask(method)).rejects.toThrow();
    expect(receiver.requests).toHaveLength(2);
  });

  test('is told from a new one that is cut off', async () => {
    const { receiver, ask } = await start();
    receiver.replyNext('reset');
    await expect(ask('GET')).rejects.toThrow();
    expect(receiver.requests).toHaveLength(1);
  });
});

describe('a connection that the vendor closes as it is reused', () => {
  async function start(isCut) {
    const rig = await startRig({ sources: onlySources('stealer') }, { quota: { daily: 500 } }, undefined, {
      overSocket: true,
    });
    rig.vendor.data.addHistory('example.com', { stealer: 9 });
    const requests = [];
    rig.vendor.onRequest(({ body }) => {
      requests.push({ body, at: rig.clock.now(), left: balanceOf(rig.context, 'daily').remaining });
      return isCut(requests.length) ? 'reset' : undefined;
    });
    return { rig, requests };
  }

  test('fails no baseline: the request is repeated after the throttle, and counted as spent', async () => {
    const { rig, requests } = await start((count) => count === 3);
    expect(await rig.sweep()).toEqual([]);
    const [cut, again] = requests.slice(2);
    expect(again.body).toEqual(cut.body);
    expect(again.at - cut.at).toBeGreaterThanOrEqual(rig.context.settings.throttleMs);
    expect(again.left).toBe(cut.left - 1);
    expect(rig.notices('hook', 'baseline')).toHaveLength(1);
  });

  test('fails the poll if the second request is cut off too', async () => {
    const { rig } = await start((count) => count >= 3);
    expect(await rig.sweep()).not.toEqual([]);
  });
});
