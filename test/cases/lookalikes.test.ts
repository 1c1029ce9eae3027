import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { DAY, HOUR } from '../../src/base/time.ts';
import { triage } from '../../src/cases/triage.ts';
import { undo } from '../../src/cases/undo.ts';
import { operator } from '../../src/targets/actor.ts';
import { SCHEMA_10 } from '../support/released.ts';
import { onlySources } from '../support/rig.ts';
import { fieldIn, serve, TEAM, tokenOf } from '../web/site.ts';
import { startCaseRig } from './support.ts';

async function start(settings = {}, beforeBaseline?) {
  const rig = await startCaseRig({ sources: onlySources('lookalikes'), ...settings }, beforeBaseline);
  return Object.assign(rig, {
    /** Answers the vendor's row, which a test may change. Its case is the next one. */
    async find(name, fields = {}, domain = 'example.com') {
      const row = rig.vendor.data.addLookalike(domain, { detected_domain: name, ...fields });
      await rig.sweep();
      return row;
    },
    async change(row, fields) {
      rig.clock.advance(HOUR);
      Object.assign(row, fields);
      await rig.sweep();
    },
    blocked: async (...args) => (await rig.cli('blocklist', ...args)).stdout.split('\n').filter(Boolean),
    moves: () => rig.alerted().flatMap(({ details }) => details.moved ?? []),
  });
}

describe('the block list', () => {
  it('holds what a person took up by itself, and nothing that was closed in bulk', async () => {
    const rig = await start();
    for (const name of ['a', 'b', 'c', 'd', 'e']) await rig.find(`${name}.example`);
    expect((await rig.cli('ack', 'C-1')).stdout).toContain('is now on the block list');
    expect((await rig.cli('resolve', 'C-2', 'C-3')).stdout).toContain('is not on the block list');
    await rig.cli('resolve', '--text', 'd.example', '--yes');
    expect(await rig.blocked()).toEqual(['a.example']);

    await rig.cli('resolve', 'C-3');
    expect(await rig.blocked()).toEqual(['a.example', 'c.example']);
    expect(await rig.blocked('--status', 'open')).toEqual(['e.example']);
    expect((await rig.cli('blocklist', '--status', 'dismissed')).status).toBe(2);
  });

  it('keeps a name through a reopening and past its retention, until it is dismissed', async () => {
    const rig = await start();
    const row = await rig.find('examp1e.example');
    rig.decide(1, 'resolved');
    await rig.change(row, { detected_domain_ip: '198.51.100.1' });
    expect((await rig.cases('C-1')).status).toBe('open');
    rig.clock.advance(800 * DAY);
    await rig.app.monitor.prune();
    expect(await rig.blocked()).toEqual(['examp1e.example']);

    rig.decide(1, 'dismissed');
    rig.decide(1, 'open');
    expect(await rig.blocked()).toEqual([]);
  });

  it('follows an undo', async () => {
    const rig = await start();
    await rig.find('examp1e.example');
    const undone = (status) =>
      undo(rig.context, operator(), triage(rig.context, operator(), { targets: [{ caseId: 1 }], status }));
    undone('acknowledged');
    expect(await rig.blocked()).toEqual([]);
    rig.decide(1, 'acknowledged');
    undone('dismissed');
    expect(await rig.blocked()).toEqual(['examp1e.example']);
  });

  it('drops a name whose later case is dismissed', async () => {
    let row = {};
    const rig = await start({}, (data) => {
      row = data.addLookalike('example.com', {
        detected_domain: 'old.example',
        discovered_at: '2020-01-01 00:00:00',
      });
    });
    rig.decide(1, 'resolved');
    await rig.change(row, { detected_domain_ip: '198.51.100.1' });
    expect(await rig.blocked()).toEqual(['old.example']);
    rig.decide(2, 'dismissed');
    expect(await rig.blocked()).toEqual([]);
  });

  it('never holds a name of ours, a parent of one, a shared suffix, an ignored name or one that is no host name', async () => {
    const unsafe = [
      ...[
        'www.example.com',
        'example.org',
        'later.example',
        'example.net',
        'alias.example',
        'ignored.example',
      ],
      ...['com', 'co.uk', 'github.io', 'compute.amazonaws.com', 'okta.com', 'google.com'],
      ...['*.example', 'a b.example', 'a.example\n@ CNAME .', '=a.example', '192.0.2.1', '1.0.0.0.0.rpz-ip'],
      `${'a'.repeat(60)}.`.repeat(4).concat('example'),
    ];
    const acme = {
      domains: ['example.com', 'uk.example.org'],
      loginHosts: ['sso.example.net'],
      accountDomains: ['alias.example'],
    };
    const rig = await start({ domains: [], organisations: { acme } });
    for (const name of [...unsafe, 'examp1e.github.io', 'exämple.example'])
      rig.vendor.data.addLookalike('example.com', { detected_domain: name });
    await rig.sweep();
    await rig.restart({ domains: ['later.example'], ignore: [{ kind: 'lookalike', subject: 'ignored.*' }] });
    for (const { id } of await rig.cases()) rig.decide(Number(id.slice(2)), 'acknowledged');

    const { stdout, stderr } = await rig.cli('blocklist');
    expect(stdout).toBe('examp1e.github.io\nxn--exmple-cua.example\n');
    expect(stderr.match(/is left out/g)).toHaveLength(unsafe.length);
  });

  it("does not tell a client that a name which it leaves out is another client's", async () => {
    const rig = await start(TEAM);
    await rig.find('mail.example.org');
    await rig.find('okta.com');
    const reasonFor = async (id) => /not on the block list: (.*)/.exec((await rig.cli('ack', id)).stdout)[1];
    expect(await reasonFor('C-1')).toBe(await reasonFor('C-2'));
  });

  it('is written as a zone that BIND loads, whose serial rises, and for Defender', async () => {
    const rig = await start();
    await rig.find('examp1e.example');
    const serial = (lines) => Number(lines[1].split(' ')[4]);
    const before = await rig.blocked('--format', 'rpz');
    rig.decide(1, 'acknowledged');
    const zone = await rig.blocked('--format', 'rpz');
    expect(serial(zone)).toBeGreaterThan(serial(before));
    expect(zone.slice(2)).toEqual([
      '@ NS localhost.',
      'examp1e.example CNAME .',
      '*.examp1e.example CNAME .',
    ]);
    const file = join(rig.folder, 'lookalikes.zone');
    for (const lines of [before, zone]) {
      writeFileSync(file, `${lines.join('\n')}\n`);
      expect(spawnSync('named-checkzone', ['rpz.example', file], { encoding: 'utf8' })).toMatchObject({
        status: 0,
        stdout: expect.stringContaining(`loaded serial ${serial(lines)}`),
      });
    }

    const [names, cells] = (await rig.blocked('--format', 'defender')).map((line) => line.split(','));
    expect([names.length, cells.length]).toEqual([12, 12]);
    expect(cells.slice(0, 4)).toEqual(['DomainName', 'examp1e.example', '', 'Block']);
  });

  it("is served to a firewall within its scope, whatever another client decides, and shows on the case's page", async () => {
    const rig = await start(TEAM);
    await rig.find('both.example');
    await rig.find('both.example', {}, 'example.org');
    await rig.find('theirs.example', {}, 'example.org');
    const site = await serve(rig);
    await site.signIn();
    const page = (await site.get('/cases/C-1')).text;
    expect(page).toContain('is not on the block list');
    expect(page).toContain('Subject: Abuse report: both[.]example imitates example.com');
    const fields = { version: fieldIn(page, 'version'), status: 'acknowledged' };
    expect((await site.send('/cases/C-1', fields)).text).toContain(
      'C-1 is now acknowledged. The lookalike of C-1 is now on the block list',
    );
    rig.decide(2, 'dismissed');
    rig.decide(3, 'resolved');

    const get = (path, token) =>
      site.get(`/api/v1${path}`, {
        headers: token ? { authorization: `Basic ${btoa(`any:${token}`)}` } : {},
      });
    expect((await get('/blocklist', tokenOf('acme-it'))).text).toBe('both.example\n');
    expect((await get('/blocklist', tokenOf('analyst-1'))).text).toBe('theirs.example\n');
    expect((await get('/blocklist?org=other', tokenOf('acme-it'))).status).toBe(404);
    expect((await get('/blocklist', 'wrong')).status).toBe(401);
    expect((await get('/blocklist')).headers.get('www-authenticate')).toMatch(/^Basic /);
    // A browser would repeat a Basic sign-in for any site that asks, so no other route takes one.
    expect((await get('/cases', tokenOf('analyst-1'))).status).toBe(401);
  });

  it.each([
    [1, 1],
    [2, 0],
  ])('after an upgrade, of a decision on %i cases holds %i', async (cases, expected) => {
    const rig = await SCHEMA_10.startRig({}, (connection) =>
      connection.exec(`
        UPDATE cases SET status = 'open' WHERE kind = 'lookalike';
        CREATE TEMP TABLE decided AS SELECT max(id) AS id FROM cases WHERE kind = 'lookalike' UNION ALL SELECT 1 LIMIT ${cases};
        UPDATE cases SET status = 'acknowledged' WHERE id IN decided;
        INSERT INTO events (case_id, at, actor, type) SELECT id, 5, 'analyst-1', 'acknowledged' FROM decided;
      `),
    );
    expect((await rig.cli('blocklist')).stdout.split('\n').filter(Boolean)).toHaveLength(expected);
  });
});

describe('takedown', () => {
  it.each([
    [
      { registrar_abuse_contact_email: 'Complaints@registrar.example' },
      'Send it to complaints@registrar.example',
    ],
    [
      { registrar: { name: 'R', abuse: { email: 'desk@registrar.example' } } },
      'Send it to desk@registrar.example',
    ],
    [{ emails: ['owner@example.net', 'abuse@registrar.example'] }, 'Send it to abuse@registrar.example'],
    [{ registrant: { email: 'abuse@example.net' }, emails: ['abuse@examp1e.example'] }, 'No abuse contact'],
    [{ abuse: 'a@registrar.example\u001b[2J' }, 'No abuse contact'],
  ])('finds where to send it in %j', async (whois, expected) => {
    const rig = await start();
    const row = await rig.find('examp1e.example', { whois_json: null });
    await rig.change(row, { whois_json: JSON.stringify(whois) });
    expect((await rig.cli('takedown', 'C-1')).stdout).toContain(expected);
  });

  it('gives the latest that is known with blanks for the evidence, and refuses another kind of case', async () => {
    const rig = await start({ sources: onlySources('lookalikes', 'combolist') });
    await rig.change(await rig.find('examp1e.example'), { detected_domain_ip: '198.51.100.1' });
    const { stdout } = await rig.cli('takedown', 'C-1');
    for (const part of [
      'Registrar: Example Registrar',
      '198[.]51[.]100[.]1',
      'Screenshots, with their dates: [fill in]',
    ])
      expect(stdout).toContain(part);

    rig.vendor.data.addCombolist('example.com');
    await rig.sweep();
    expect(await rig.cli('takedown', 'C-2')).toMatchObject({ status: 1, stdout: '' });
  });
});

describe('a lookalike that moves', () => {
  const LIVE = { detected_domain_ip: '198.51.100.1' };

  it('updates its case once for each new place, and not for rotation, blanks or a way back', async () => {
    const rig = await start();
    const row = await rig.find('examp1e.example', LIVE);
    await rig.change(row, {
      detected_domain_ip: '198.51.100.77',
      detected_domain_ns: 'NS7.parking.example.',
    });
    await rig.change(row, { detected_domain_ip: null, detected_domain_ns: null });
    expect(rig.moves()).toEqual([]);

    rig.decide(1, 'resolved');
    await rig.change(row, { detected_domain_ip: '203.0.113.5', detected_domain_ns: 'ns1.host.example' });
    await rig.change(row, {});
    await rig.change(row, { detected_domain_ip: '192.0.2.5' });
    await rig.change(row, { ...LIVE, detected_domain_ns: 'ns1.parking.example' });
    expect(rig.moves()).toEqual(['nameservers', 'network']);
    expect(await rig.cases()).toMatchObject([{ id: 'C-1', status: 'open', count: 3 }]);
    expect(rig.said().join()).toContain('moved to other nameservers');
  });

  it('falls silent at a host that rotates through many networks', async () => {
    const rig = await start();
    const row = await rig.find('examp1e.example', LIVE);
    for (const part of [1, 2, 3, 4]) await rig.change(row, { detected_domain_ip: `10.${part}.0.1` });
    expect(rig.moves()).toHaveLength(2);
  });

  it('is noticed after nameservers that the vendor learned late, unless its case is dismissed', async () => {
    const rig = await start();
    const row = await rig.find('examp1e.example', { detected_domain_ns: null });
    await rig.change(row, { detected_domain_ns: 'ns1.parking.example' });
    await rig.change(row, { detected_domain_ns: 'ns1.host.example' });
    rig.decide(1, 'dismissed');
    await rig.change(row, { detected_domain_ns: 'ns1.third.example' });
    expect(rig.moves()).toEqual(['nameservers']);
    expect((await rig.cases('C-1')).status).toBe('dismissed');
  });
});
