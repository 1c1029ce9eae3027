import { expect, it } from 'vitest';
import { openHttp } from './destinations.ts';
import { alert, dump, finding, group, infection, LINK, message, times } from './notices.ts';

async function posted(notice) {
  const { channel, receiver } = await openHttp('slack');
  await channel.send(message(notice));
  const { json } = await receiver.waitFor();
  return { ...json, shown: json.blocks.map(({ text }) => text.text).join('\n') };
}

it('posts blocks that Slack neither links nor unfurls', async () => {
  const { text, blocks, shown, ...options } = await posted(alert([infection]));
  expect(options).toEqual({ mrkdwn: false, unfurl_links: false, unfurl_media: false });
  expect(blocks).toMatchObject([{ type: 'section', text: { type: 'mrkdwn', verbatim: true } }]);
  expect(shown).toContain(`<${LINK}|C-1>`);
});

it('lets vendor text format nothing, and leaves usernames and IPv6 addresses as they are', async () => {
  const details = { hostname: '*a* _b_ ~c~ `d` &' };
  const { shown } = await posted(
    alert([group([finding('stealer', { subject: 'a_user@example.com' }, details)])]),
  );
  expect(shown).toContain('*CRITICAL · Infostealer on ∗a∗ ˍb_ ∼c∼ ˋdˋ &amp; · a_user@example.com*');
  const lookalike = finding('lookalike', {}, { addresses: ['2001:db8:a:100::1', '::1'] });
  expect((await posted(alert([group([lookalike])]))).shown).toContain('`2001:db8:a:100::1`');
});

it('gives a receiver that ignores blocks the whole alert, in which vendor text mentions and links nothing', async () => {
  const whole = await posted(alert([infection]));
  expect(whole.text).toBe(whole.shown.replaceAll(/\*|🔴 /gu, ''));
  const { text } = await posted(
    alert([group([finding('stealer', {}, { hostname: '@all .@here [a](//1)' })])]),
  );
  expect(text).toContain('＠all .＠here [a] (//1)');
});

it('counts what does not fit, and keeps the worst group whole', async () => {
  const { shown } = await posted(
    alert([infection, ...times(80, () => dump)], { omitted: { groups: 5, findings: 5 } }),
  );
  const dumps = shown.match(/40,000 logins in combolists/g).length;
  const findings = ((80 - dumps) * 40_000 + 5).toLocaleString('en-US');
  expect(dumps).toBeGreaterThan(20);
  expect(shown).toContain(`Not shown: ${85 - dumps} more cases with ${findings} findings`);
  expect(shown).toContain('isolate the machine');
});

it("gives Slack's own word for a failure, with the fix", async () => {
  const { channel, receiver } = await openHttp('slack');
  receiver.replyNext({ status: 410, body: 'channel_is_archived' });
  expect((await channel.send(message({ type: 'test' }))).reason).toBe(
    'HTTP 410: the channel is archived; create a webhook for another (the reply: channel_is_archived)',
  );
});

it.each([
  ['ok\n', 'delivered'],
  ['{"success":true}', 'delivered'],
  ['{"ok":false,"error":"invalid_auth"}', 'refused'],
  ['Please sign in', 'refused'],
  ['', 'refused'],
  ['x'.repeat(3000), 'retry'],
])('counts a 200 as delivered only if its body says so (%#)', async (body, result) => {
  const { channel, receiver } = await openHttp('slack');
  receiver.replyNext({ status: 200, body });
  expect((await channel.send(message({ type: 'test' }))).result).toBe(result);
});
