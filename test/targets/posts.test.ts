import { describe, expect, test } from 'vitest';
import { LONGEST_SEARCHED } from '../../src/targets/posts/spellings.ts';
import { startCaseRig, withCases } from '../cases/support.ts';
import { allFindings } from '../findings/stored.ts';
import { startReleasedRig } from '../support/released.ts';
import { onlySources, startRig } from '../support/rig.ts';
import { acme, CHANNELS, daysAgo, toldPeople } from './support.ts';

const FEED = { sources: onlySources('feed'), channels: CHANNELS };
const SUPPLIER = { domain: 'supplier.example', keywords: ['Supplier Logistics'] };
const NOBODY = { victim_domain: null };

describe('suppliers', () => {
  test("one on a leak site is its client's case, worded as the supplier's trouble", async () => {
    const rig = await startCaseRig({ ...acme({ suppliers: [SUPPLIER, 'other.example'] }), ...FEED });
    const { data } = rig.vendor;
    data.addPost({ victim_domain: 'www.supplier.example' });
    data.addPost({ ...NOBODY, victim_organization: 'SUPPLIER-LOGISTICS GmbH' });
    data.addPost({ ...NOBODY, description: 'They use other.example for mail' });
    data.addPost({ victim_domain: 'not-supplier.example' });
    await rig.sweep();

    expect(
      rig
        .alerted()
        .map(({ severity, details }) => [severity, details.supplier])
        .sort(),
    ).toEqual([
      ['high', 'supplier.example'],
      ['high', 'supplier.example'],
      ['low', 'other.example'],
    ]);
    expect(toldPeople(rig)).toMatch(
      /Supplier supplier.example named as the victim.*ask a contact you know there/s,
    );
    expect(toldPeople(rig)).not.toMatch(/example.com named|tell your incident lead/);
    expect((await rig.cli('cases', 'C-2')).stdout).toMatch(/supplier supplier\[\.\]example.*Ask a contact/s);
  });

  test('two clients with one supplier each get their own case, and 200 suppliers cost no search', async () => {
    const many = Array.from({ length: 200 }, (_, index) => `supplier-${index}.example`);
    const organisations = {
      acme: { domains: ['example.com', 'example.net'], suppliers: [SUPPLIER, ...many] },
      beta: { domains: ['example.org'], suppliers: ['supplier.example'] },
    };
    const channels = {
      hook: { type: 'webhook' },
      beta: { type: 'webhook', scope: { organisations: ['beta'] } },
    };
    const rig = withCases(await startRig({ ...FEED, domains: [], organisations, channels }));
    const searches = [];
    rig.vendor.onRequest(({ body }) => void (body.search && searches.push(body.search)));
    await rig.sweep();
    rig.vendor.data.addPost({ victim_domain: 'supplier.example' });
    await rig.sweep();

    expect(await rig.cases()).toMatchObject([
      { organisation: 'beta', count: 1 },
      { organisation: 'acme', count: 1 },
    ]);
    expect(rig.alerted('beta')).toMatchObject([{ domain: 'example.org' }]);
    expect(searches).toEqual(['example.com', 'example.net', 'example.org']);
  });

  test('a post on both us and a supplier is two cases', async () => {
    const rig = await startCaseRig({ ...acme({ suppliers: [SUPPLIER] }), ...FEED });
    rig.vendor.data.addPost({ victim_domain: 'supplier.example', description: 'With files of example.com' });
    await rig.sweep();
    expect((await rig.cases()).map(({ severity }) => severity).sort()).toEqual(['high', 'medium']);
  });

  test('one that is added later has a baseline of its own', async () => {
    const rig = await startCaseRig({ ...acme(), ...FEED });
    rig.vendor.data.addPost({ victim_domain: 'supplier.example', published_at: daysAgo(rig, 90) });
    rig.vendor.data.addPost({
      victim_domain: 'supplier.example',
      title: 'Recent',
      published_at: daysAgo(rig, 1),
    });
    await rig.sweep();
    await rig.restart(acme({ suppliers: [SUPPLIER] }));
    await rig.sweep();
    expect(rig.alerted()).toMatchObject([{ subject: 'Recent' }]);
    expect(allFindings(rig, { baseline: true })).toHaveLength(1);
  });
});

describe("a post whose victim's fields are empty", () => {
  const UNNAMED = { victim_domain: null, victim_site: null, victim_organization: null };
  const watching = () => {
    const organisations = {
      acme: {
        domains: ['example.com', 'long-sample-company.example'].map((name, index) => ({
          name,
          keywords: index === 0 ? ['Sample Foods', 'Apex'] : [],
        })),
        suppliers: [SUPPLIER],
      },
    };
    return startCaseRig({ ...FEED, domains: [], organisations });
  };

  test('is rated by its title, for us and for a supplier', async () => {
    const severities = {
      'Sample Works | example.com': 'critical',
      'example.com - 200GB LEAKED': 'critical',
      'Sample Foods, Inc.': 'high',
      'Apex Dental Group': 'medium',
      'long-sample-com...': 'high',
      'Carrier | supplier.example': 'high',
      'Supplier Logistics Ltd': 'high',
      'Supplier Logis...': 'medium',
    };
    const rig = await watching();
    for (const title of Object.keys(severities)) rig.vendor.data.addPost({ ...UNNAMED, title });
    await rig.sweep();
    expect(Object.fromEntries(rig.alerted().map(({ subject, severity }) => [subject, severity]))).toEqual(
      severities,
    );
    expect(toldPeople(rig)).toContain('whose title was cut');
  });

  test('alerts although its only mention is removed, and keeps the rest readable', async () => {
    const rig = await watching();
    const description =
      'Write to sales@seller.example for the 40 GB at ftp://jdoe:Sunshine7@files.example.com';
    rig.vendor.data.addPost({ ...UNNAMED, description });
    await rig.sweep();
    expect(rig.alerted()).toMatchObject([
      { details: { term: 'example.com', excerpt: 'Write to [removed] the 40 GB at [removed]' } },
    ]);
  });

  test('says so when it is too long to be searched to its end', async () => {
    const rig = await startCaseRig({ ...acme({ suppliers: [SUPPLIER] }), ...FEED });
    rig.vendor.data.addPost({ ...UNNAMED, description: `${'a'.repeat(LONGEST_SEARCHED)} example.com` });
    await rig.sweep();
    expect(rig.alerted()).toMatchObject([{ severity: 'medium', details: { match: 'too-long' } }]);
    expect(toldPeople(rig)).toContain('too long to be searched');
  });
});

describe('our own name', () => {
  const named = (...keywords) => ({ domains: [{ name: 'example.com', keywords }], ...FEED });

  test('a keyword match says that the name matched, in the spelling that people read', async () => {
    const rig = await startCaseRig(named('Example & Sons'));
    rig.vendor.data.addPost({ ...NOBODY, victim_organization: 'Example &#038; Sons' });
    await rig.sweep();
    expect(rig.alerted()).toMatchObject([
      { severity: 'high', details: { match: 'victim-name', victim: 'Example & Sons' } },
    ]);
    expect(toldPeople(rig)).toContain("its name matches the victim's");
    expect(toldPeople(rig)).not.toContain('named as the victim');
  });

  test('a post that is edited to name us, and then to name us worse, is one case that rises', async () => {
    const rig = await startCaseRig(named('Example Freight'));
    const post = rig.vendor.data.addPost(NOBODY);
    for (const edit of [
      {},
      { description: 'Data of example.com' },
      { title: 'Another title' },
      { victim_domain: 'example.com' },
      { victim_domain: null, victim_organization: 'Example Freight' },
      { victim_domain: 'example.com' },
    ]) {
      Object.assign(post, edit);
      await rig.sweep();
    }
    expect(rig.alerted().map(({ severity }) => severity)).toEqual(['medium', 'critical']);
    expect(await rig.cases()).toMatchObject([{ severity: 'critical', count: 2 }]);
    expect(toldPeople(rig)).toContain('Severity rose from medium to critical');
    expect(toldPeople(rig)).not.toContain('other post');
  });

  test('an edit to a post from the baseline is news', async () => {
    let post = {};
    const rig = await startCaseRig(named(), (data) => {
      post = data.addPost({ ...NOBODY, description: 'example.com', published_at: '2024-01-01 10:00:00' });
    });
    post.victim_domain = 'example.com';
    await rig.sweep();
    expect(rig.alerted()).toMatchObject([{ severity: 'critical' }]);
  });

  test('an edit raises the case that an upgrade made of the post', async () => {
    const rig = await startReleasedRig();
    await rig.sweep();
    const [before] = allFindings(rig, { kinds: ['post'], severities: ['medium'] });
    rig.vendor.data.addPost({ uuid: '11111111-0000-4000-8000-000000009006', victim_domain: 'example.com' });
    await rig.sweep();
    expect(allFindings(rig, { caseId: before.caseId }).map(({ severity }) => severity)).toEqual([
      'critical',
      'medium',
    ]);
  });

  test('a keyword that is added later searches back, as history, and is news from then on', async () => {
    const rig = await startCaseRig(named(), (data) => {
      const old = { ...NOBODY, victim_organization: 'Example Freight', published_at: '2024-01-01 10:00:00' };
      data.addPost({ ...old, title: 'Example Freight is next' });
      data.addPost({ ...old, description: 'Also example.com' });
      for (let index = 0; index < 150; index++) data.addPost({ published_at: '2025-01-01 10:00:00' });
    });
    expect(allFindings(rig)).toHaveLength(1);
    await rig.restart(named('Example Freight', 'EF'));
    expect(await rig.sweep()).toEqual([]);
    expect(allFindings(rig).map(({ baseline }) => baseline)).toEqual([true, true]);
    expect([rig.alerted(), rig.notices('chat', 'baseline').length]).toEqual([[], 1]);

    rig.vendor.data.addPost({ ...NOBODY, victim_organization: 'Example Freight' });
    await rig.sweep();
    expect(rig.alerted()).toHaveLength(1);
  });
});
