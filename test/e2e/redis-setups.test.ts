import { once } from 'node:events';
import { connect } from 'node:net';
import { createSecureContext, createServer } from 'node:tls';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { createCertificates } from '../support/certificates.ts';
import { startRedis } from '../support/redis.ts';
import { startCluster } from '../support/redis-cluster.ts';
import { DOMAIN, notices, SECRETS, startSite } from './site.ts';

const password = SECRETS.redis;

async function started(starting) {
  const server = await starting;
  onTestFinished(server.close);
  return server;
}

async function siteOn(redis) {
  const site = await startSite();
  site.configure({ redis });
  return site;
}

/** What `check --live` says of Redis. Node reads the variables in `env` only as it starts. */
async function verdict(site, env?) {
  const args = ['check', '--live'];
  const { stdout } = await (env ? site.start(args, { env }).exited : site.cli(...args));
  return /^(\w+) +redis +(.*)$/m.exec(stdout).slice(1).join(': ');
}

const keysOf = async (server) => (await server.command('KEYS', '*')) as string[];
const prefixesIn = async (server) => [
  ...new Set((await keysOf(server)).map((key) => key.split(':', 3).join(':'))),
];

describe('a plain Redis', () => {
  it('keeps its keys under one prefix, and `check --live` leaves nothing behind', async () => {
    const site = await startSite({ engine: 'bullmq' });
    expect(await verdict(site)).toBe('ok: it ran a job');
    expect(await keysOf(site.redis)).toEqual([]);

    await site.work();
    await site.baseline();
    expect(await verdict(site)).toBe('ok: it ran a job');
    await site.alert('beside');
    expect(await prefixesIn(site.redis)).toEqual([expect.stringMatching(/^leakbell:\{[\da-f-]{36}\}:jobs$/)]);
    expect(notices(site.hook)).toEqual([]);
  });

  it.each([
    ['is full', ['CONFIG', 'SET', 'maxmemory', '1'], /^FAILED: .*OOM/],
    ['allows no scripts', ['ACL', 'SETUSER', 'default', '-@scripting'], /^FAILED: NOPERM/],
    ['lets no worker wait', ['ACL', 'SETUSER', 'default', '-bzpopmin'], /^FAILED: NOPERM/],
  ])('fails `check --live` if it answers but %s', async (_, command, expected) => {
    const site = await startSite({ engine: 'bullmq' });
    await site.redis.command(...command);
    expect(await verdict(site)).toMatch(expected);
  });
});

describe('Redis in cluster mode', () => {
  it('runs the jobs on one node, and refuses a database number with advice', async () => {
    const { nodes } = await started(startCluster(1, { password }));
    const site = await siteOn(`${nodes[0].url}/2`);
    expect(await verdict(site)).toMatch(/^FAILED: a cluster has one database/);
    site.configure({ redis: nodes[0].url });
    expect(await verdict(site)).toBe('ok: it ran a job');
    await site.work();
    await site.baseline();
    await site.alert('clustered');
    expect(notices(site.hook)).toEqual([]);
  });

  it('finds the node that holds its keys, and follows them to another', async () => {
    const cluster = await started(startCluster(3, { password }));
    const [holder, named, next] = cluster.nodes;
    const site = await siteOn(named.url);
    expect(await verdict(site)).toBe('ok: it ran a job');
    await site.work();
    await site.baseline();
    await site.alert('redirected');

    await cluster.moveKeys(holder, next);
    await site.alert('moved');
    expect([await keysOf(named), await keysOf(holder)]).toEqual([[], []]);
    expect(await prefixesIn(next)).toEqual([expect.stringMatching(/^leakbell:\{[\da-f-]{36}\}:jobs$/)]);
    expect(site.subjects()).toEqual([`redirected@${DOMAIN}`, `moved@${DOMAIN}`]);
  });
});

it('tells a Sentinel and a replica from the primary', async () => {
  const [primary, replica] = await Promise.all([started(startRedis()), started(startRedis())]);
  const sentinel = await started(startRedis({ sentinel: true }));
  const site = await siteOn(sentinel.url);
  expect(await verdict(site)).toMatch(/^FAILED: .*if it is a Sentinel/);
  await replica.command('REPLICAOF', '127.0.0.1', String(primary.port));
  site.configure({ redis: replica.url });
  expect(await verdict(site)).toMatch(/^FAILED: this is a replica/);

  await site.work();
  expect((await site.told('redis', 'started')).detail).toContain('this is a replica');
  await replica.command('REPLICAOF', 'NO', 'ONE');
  await site.told('redis', 'ended');
});

describe('rediss://', () => {
  const tls = createCertificates('DNS:localhost');
  afterAll(tls.remove);
  const env = { NODE_EXTRA_CA_CERTS: tls.caFile };

  it("verifies Redis's certificate, in any letter case of the scheme", async () => {
    const redis = await started(startRedis({ password, tls }));
    const url = `REDISS://:${password}@localhost:${redis.tlsPort}`;
    const site = await siteOn(url);
    expect(await verdict(site, env)).toBe('ok: it ran a job');
    expect(await verdict(site)).toMatch(/^FAILED: .*NODE_EXTRA_CA_CERTS/);
    site.configure({ redis: url.replace('localhost', '127.0.0.1') });
    expect(await verdict(site, env)).toMatch(/^FAILED: .*is for another name.*it is for localhost/);
  });

  it('reaches a service that has a certificate only for those who send its name', async () => {
    const redis = await started(startRedis({ password }));
    const SNICallback = (name, done) =>
      done(null, name === 'localhost' ? createSecureContext(tls) : undefined);
    const front = createServer({ SNICallback }, (outer) => {
      const inner = connect(redis.port, '127.0.0.1');
      outer.on('error', () => inner.destroy()).pipe(inner);
      inner.on('error', () => outer.destroy()).pipe(outer);
    });
    await once(front.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void front.close());
    const site = await siteOn(`rediss://:${password}@localhost:${front.address().port}`);
    expect(await verdict(site, env)).toBe('ok: it ran a job');
    await site.run({ env });
    await site.alert('named');
    expect(notices(site.hook)).toEqual([]);
  });
});
