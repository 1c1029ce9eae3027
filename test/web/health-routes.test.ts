import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { requeueMessages } from '../../src/alerts/outbox/messages.ts';
import { MINUTE } from '../../src/base/time.ts';
import { onlySources, startRig } from '../support/rig.ts';
import { serve } from './site.ts';

const sampleOf = (metrics, series) => {
  const line = metrics.split('\n').find((one) => one.startsWith(`${series} `));
  return line && Number(line.slice(series.length));
};
const namesIn = (text) => [...new Set(text.match(/\bleakbell_[a-z_]+/g))].sort();

/** A worker with one finding, which a channel named after a client has refused. */
async function withParkedAlert() {
  const rig = await startRig({ channels: { 'client-b': { type: 'webhook' } } });
  const site = await serve(rig, { token: null });
  await rig.sweep();
  rig.receiver.replyWith(410);
  rig.vendor.data.addStealer('example.com', {
    username: 'a.user@example.com',
    url: 'https://vpn.example.com/',
  });
  await rig.sweep();
  return { rig, site };
}

describe('probes', () => {
  it('answer without a token, while the pages do not exist', async () => {
    const site = await serve(await startRig(), { token: null });
    for (const path of ['/healthz', '/readyz', '/metrics']) expect((await site.get(path)).status).toBe(200);
    for (const path of ['/', '/findings']) expect((await site.get(path)).status).toBe(404);
    expect((await site.post('/sign-in', { token: '' })).status).toBe(404);
  });

  it('are not ready while a blocking problem lasts, and name no domain, person or channel', async () => {
    const { rig, site } = await withParkedAlert();
    const [ready, metrics] = [await site.get('/readyz'), await site.get('/metrics')];
    expect(ready).toMatchObject({ status: 503, text: 'not ready: parked\n' });
    expect(sampleOf(metrics.text, 'leakbell_ready')).toBe(0);
    expect(sampleOf(metrics.text, 'leakbell_problems{cause="parked",blocking="true"}')).toBe(1);
    expect(sampleOf(metrics.text, 'leakbell_outbox_depth{state="parked"}')).toBeGreaterThan(0);
    expect(metrics.text).not.toMatch(/example|a\.user|client-b/);

    rig.receiver.replyWith(200);
    requeueMessages(rig.context.db);
    await rig.sweep();
    expect((await site.get('/readyz')).status).toBe(200);
    expect((await site.get('/metrics')).text).not.toContain('cause="parked"');
  });

  it('know of a fault that has not reached the database', async () => {
    const rig = await startRig();
    const site = await serve(rig);
    rig.app.monitor.faults.report('poll', 'storage', 'The disk is full');
    expect(await site.get('/readyz')).toMatchObject({ status: 503, text: 'not ready: storage\n' });
  });

  it('stay alive but not ready when the database cannot be read, and report no false zeros', async () => {
    const rig = await startRig();
    const site = await serve(rig);
    rig.context.db.close();
    expect((await site.get('/healthz')).status).toBe(200);
    expect(await site.get('/readyz')).toMatchObject({ status: 503, text: 'not ready: storage\n' });
    const samples = (await site.get('/metrics')).text.split('\n').filter((line) => /^\w/.test(line));
    expect(samples).toEqual(['leakbell_ready 0', 'leakbell_problems{cause="storage",blocking="true"} 1']);
  });
});

describe('metrics', () => {
  it('follow polls, credits, findings and the outbox', async () => {
    const rig = await startRig({ sources: onlySources('stealer'), channels: { hook: { type: 'webhook' } } });
    const site = await serve(rig);
    await rig.sweep();
    rig.vendor.data.addStealer('example.com', { url: 'https://vpn.example.com/' });
    await rig.app.monitor.sweep('everything');
    const stop = rig.vendor.onRequest(({ path }) =>
      path.includes('last_leaks') ? 'server-error' : undefined,
    );
    await rig.app.monitor.sweep('everything');
    stop();
    rig.clock.advance(10 * MINUTE);

    const { text, headers } = await site.get('/metrics');
    const value = (series) => sampleOf(text, `leakbell_${series}`);
    expect(headers.get('content-type')).toContain('version=0.0.4');
    expect(value('polls_total{source="stealer",outcome="ok"}')).toBeGreaterThan(1);
    expect(value('polls_total{source="stealer",outcome="network"}')).toBe(1);
    expect(value('credits_remaining{quota="daily"}')).toBeLessThan(value('credits_limit{quota="daily"}'));
    expect(value('findings{kind="stealer",severity="critical",status="open"}')).toBe(1);
    expect(value('findings_needing_action')).toBe(1);
    expect(value('outbox_depth{state="unsealed"}')).toBe(1);
    for (const age of ['last_success_age_seconds{source="stealer"}', 'outbox_oldest_age_seconds'])
      expect(Math.floor(value(age) / 60)).toBe(10);
  });

  it('are those that the manual lists and the example rules use, labels included', async () => {
    const { site } = await withParkedAlert();
    const { text } = await site.get('/metrics');
    const labelsOf = (name) => {
      const [sample] = text.match(new RegExp(`^${name}[{ ].*`, 'm'));
      return [...sample.matchAll(/(\w+)="/g)].map(([, label]) => label);
    };
    const rows = [...readFileSync('docs/web.md', 'utf8').matchAll(/^\| `(leakbell_\w+)` \|([^|]*)\|/gm)];
    expect(Object.fromEntries(rows.map(([, name, labels]) => [name, labels.match(/\w+/g) ?? []]))).toEqual(
      Object.fromEntries(namesIn(text).map((name) => [name, labelsOf(name)])),
    );

    const [{ rules }] = parse(readFileSync('config/prometheus-rules.yaml', 'utf8')).groups;
    const uses = rules.flatMap(({ expr }) => [...expr.matchAll(/(leakbell_\w+)(?:\{(\w+))?/g)]);
    expect(uses.length).toBeGreaterThan(5);
    for (const [, name, label] of uses) {
      expect(namesIn(text)).toContain(name);
      if (label) expect(labelsOf(name)).toContain(label);
    }
  });
});
