import { describe, expect, test } from 'vitest';
import { allDomains, organisations } from '../../src/config/organisations.ts';
import { newestFindings } from '../../src/findings/search.ts';
import { matchPost, postText } from '../../src/targets/posts/match-post.ts';
import { namesOf } from '../../src/targets/posts/mentions.ts';
import { onlySources, startRig } from '../support/rig.ts';

const acme = { domains: ['example.com'], staffHosts: ['vpn.example.com'] };
const ALONE = { organisations: { acme } };
const NESTED = { organisations: { acme, beta: { domains: ['b.example.com'] } } };

async function start(settings) {
  const sources = onlySources('stealer', 'combolist', 'breaches');
  const rig = await startRig({ domains: [], sources, channels: { hook: { type: 'webhook' } }, ...settings });
  await rig.sweep();
  const { data } = rig.vendor;
  async function leak(username) {
    data.addStealer('example.com', { username, url: 'https://vpn.example.com/' });
    data.addCombolist('example.com', { username });
    data.addBreachAccount('example.com', { email: username });
    await rig.sweep();
  }
  const alerted = () => rig.alerted().map(({ subject, organisation }) => `${subject} ${organisation}`);
  return { rig, leak, alerted };
}

const thrice = (line) => [line, line, line];

describe("an address at a domain that lies within another organisation's", () => {
  test("is the nested one's alone, at the outer one's staff host too", async () => {
    const { leak, alerted } = await start(NESTED);
    await leak('bob@eu.b.example.com');
    await leak('ann@a.example.com');
    expect(alerted()).toEqual([...thrice('bob@eu.b.example.com beta'), ...thrice('ann@a.example.com acme')]);
  });

  test("is not the outer one's when the nested one has the source off", async () => {
    const beta = { domains: [{ name: 'b.example.com', sources: { stealer: false, breaches: false } }] };
    const { leak, alerted } = await start({ organisations: { acme, beta } });
    await leak('bob@b.example.com');
    expect(alerted()).toEqual(['bob@b.example.com beta']);
  });

  test.each([
    [{ title: 'b.example.com' }, [undefined, 'victim-domain']],
    [{ title: 'Leak', victimHosts: ['www.b.example.com'] }, [undefined, 'victim-domain']],
    [{ title: 'Leak', description: 'Mail of ann@b.example.com' }, [undefined, 'text']],
    [{ title: 'Leak', description: 'b.example.com and a.example.com' }, ['text', 'text']],
  ])('names only the nested one in the post %j', (post, matches) => {
    const domains = allDomains({ domains: [], organisations: organisations.parse(NESTED.organisations) });
    expect(domains.map((domain) => matchPost(postText(post), namesOf(domain))?.match)).toEqual(matches);
  });

  test.each([
    ['added', ALONE, NESTED, 'acme', 'beta'],
    ['removed', NESTED, ALONE, 'beta', 'acme'],
  ])('stays stored, and does not alert again, when the nested one is %s', async (_, from, to, was, is) => {
    const { rig, leak, alerted } = await start(from);
    await leak('bob@b.example.com');
    await rig.restart(to);
    await rig.sweep();
    await leak('eve@b.example.com');
    expect(alerted()).toEqual([...thrice(`bob@b.example.com ${was}`), ...thrice(`eve@b.example.com ${is}`)]);
    expect(newestFindings(rig.context.db, {}, 10)).toHaveLength(6);
  });
});
