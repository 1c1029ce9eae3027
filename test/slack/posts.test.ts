import { copyFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { followCaseEvents } from '../../src/alerts/outbox/case-events.ts';
import { backlogs, requeue } from '../../src/alerts/outbox/outbox.ts';
import { followPosts } from '../../src/alerts/threads/follow.ts';
import { MINUTE } from '../../src/base/time.ts';
import { addNote } from '../../src/cases/amend.ts';
import { databasePath } from '../../src/db/database.ts';
import { operator } from '../../src/targets/actor.ts';
import { fail, labels, said, startSlackRig } from './support.ts';

const CLIENTS = {
  domains: [],
  organisations: { acme: { domains: ['example.com'] }, birch: { domains: ['example.org'] } },
};
const note = (rig, text, caseId = 1) => addNote(rig.context, operator('analyst-1'), { caseId }, text);
const throttled = ({ slack }) => slack.calls.filter(({ isThrottled }) => isThrottled);

describe("a case's message", () => {
  it('is edited as the case changes, with each change in its thread and only what got worse in the channel', async () => {
    const rig = await startSlackRig({ deadlines: { critical: '10m' } });
    const [first] = rig.find();
    await rig.deliver();
    const [post] = rig.posts();
    expect(labels(post)).toEqual(['Acknowledge', 'Resolve', 'Dismiss', 'Add a note']);
    expect([post.edits, rig.replies()]).toEqual([0, []]);

    rig.grow(first);
    await rig.deliver();
    expect(said(post)).toContain('other.user');
    rig.clock.advance(11 * MINUTE);
    await rig.deliver(2);
    rig.decide(1, 'resolved', `Reimaged <!channel> ${'&'.repeat(900)}`);
    await rig.deliver();
    expect(said(post)).toContain('Resolved by analyst-1');
    expect(labels(post)).toEqual(['Reopen', 'Add a note']);
    rig.decide(1, 'open');
    await rig.deliver();

    expect(rig.posts()).toEqual([post]);
    expect(rig.replies().map((reply) => [said(reply), reply.thread, reply.isBroadcast])).toEqual([
      [expect.stringContaining('other.user'), post.ts, false],
      [expect.stringMatching(/overdue/i), post.ts, true],
      [expect.stringContaining('Resolved by analyst-1: Reimaged &lt;!channel&gt;'), post.ts, false],
      ['Reopened by analyst-1', post.ts, true],
    ]);
    expect(throttled(rig)).toEqual([]);
  });

  it.each([false, true])(
    'shows a case as it is when Slack is back, and then what was done meanwhile (updates: %s)',
    async (updates) => {
      const rig = await startSlackRig({}, (app) => ({ soc: { ...app, updates } }));
      rig.slack.onRequest(() => 'server-error');
      rig.find();
      await rig.deliver();
      rig.decide(1, 'dismissed', 'A test machine');
      await rig.deliver(2);
      rig.slack.onRequest(() => undefined);
      await rig.deliver(10);
      expect(rig.posts().map(labels)).toEqual([['Reopen', 'Add a note']]);
      expect(rig.replies().map(said)).toEqual(['Dismissed by analyst-1: A test machine']);
    },
  );

  it('is posted anew if it was deleted, unless the case is closed', async () => {
    const rig = await startSlackRig();
    rig.find(2);
    await rig.deliver();
    rig.slack.messages.length = 0;
    rig.decide(1, 'acknowledged');
    rig.decide(2, 'resolved');
    await rig.deliver(2);
    expect(rig.posts().map(said)).toEqual([expect.stringContaining('Acknowledged by')]);
    expect(rig.replies().map(({ thread }) => thread)).toEqual([rig.posts()[0].ts]);
    expect(backlogs(rig.context)).toEqual([]);
  });

  it('still gets its replies where the workspace allows no more edits', async () => {
    const rig = await startSlackRig();
    rig.find();
    await rig.deliver();
    fail(rig.slack, 'chat.update', { error: 'edit_window_closed' });
    rig.decide(1, 'resolved');
    await rig.deliver();
    expect(rig.slack.messages.map(said)).toEqual([expect.any(String), 'Resolved by analyst-1']);
  });

  it('loses the name of somebody who is erased', async () => {
    const rig = await startSlackRig();
    const [first] = rig.find();
    rig.grow(first);
    await rig.deliver();
    note(rig, `Called other.${first.subject}`);
    fail(rig.slack, 'chat.update', 'server-error');
    await rig.deliver();
    expect((await rig.cli('purge', '--subject', `other.${first.subject}`, '--yes')).status).toBe(0);
    await rig.deliver(5);
    expect(rig.replies()).toHaveLength(1);
    expect(JSON.stringify(rig.slack.messages)).not.toContain('other.user');
  });
});

describe('after a restore', () => {
  async function restore(rig) {
    const path = databasePath(join(rig.folder, 'data'));
    await rig.app.close();
    for (const ending of ['-wal', '-shm']) rmSync(path + ending, { force: true });
    copyFileSync(join(rig.folder, 'backup.db'), path);
    await rig.restart();
  }

  it('each message shows its case as the backup has it, and a deleted one of a closed case stays away', async () => {
    const rig = await startSlackRig({}, (app) => ({ soc: { ...app, updates: true } }));
    rig.find(3);
    await rig.deliver();
    for (const id of [2, 3]) rig.decide(id, 'resolved');
    await rig.deliver();
    await rig.cli('backup', 'backup.db');
    rig.decide(1, 'resolved');
    rig.decide(2, 'open');
    await rig.deliver();
    rig.slack.messages.splice(2, 1);
    await restore(rig);
    await rig.deliver();
    expect(rig.posts().map((post) => labels(post)[0])).toEqual(['Acknowledge', 'Reopen']);
  });

  it.each(['first made', 'made anew'])('a case keeps the post that was %s in the lost time', async (how) => {
    const rig = await startSlackRig();
    const [first] = rig.find();
    if (how === 'made anew') await rig.deliver();
    rig.slack.messages.length = 0;
    await rig.cli('backup', 'backup.db');
    note(rig, 'Lost');
    await rig.deliver();
    const [post] = rig.posts();
    rig.clock.advance(60 * MINUTE);
    await restore(rig);
    await rig.app.monitor.flush();
    rig.grow(first);
    await rig.deliver(5);
    expect(rig.posts().filter((one) => !said(one).includes('Backup restored'))).toEqual([post]);
    expect(said(post)).toContain('other.user');
  });

  it.each([false, true])('a thread says each change once (its reply was sealed: %s)', async (isSealed) => {
    const rig = await startSlackRig();
    rig.find();
    await rig.deliver();
    note(rig, 'First');
    followCaseEvents(rig.context);
    if (isSealed) followPosts(rig.context, rig.context.channels[0]);
    await rig.cli('backup', 'backup.db');
    note(rig, 'Lost');
    await rig.deliver();
    await restore(rig);
    note(rig, 'Later');
    await rig.deliver();
    const notes = rig.replies().flatMap((reply) => said(reply).match(/First|Lost|Later/g));
    expect(notes).toEqual(['First', 'Lost', 'Later']);
  });
});

describe('delivery', () => {
  it.each(['lost-reply', 'fatal', 'reset', 'throttle'])(
    'posts a case, a reply and a digest once each through a %s',
    async (fault) => {
      const rig = await startSlackRig({}, (app) => ({ soc: { ...app, digest: true } }));
      const causes = [
        () => rig.find(),
        () => note(rig, 'On it'),
        () => rig.clock.advance(24 * 60 * MINUTE) ?? rig.app.monitor.queueDueDigests(),
      ];
      for (const [index, cause] of causes.entries()) {
        fail(rig.slack, 'chat.postMessage', fault);
        await cause();
        await rig.app.monitor.deliverDue();
        await rig.restart();
        await rig.deliver(5);
        expect(rig.slack.messages).toHaveLength(index + 1);
        expect(backlogs(rig.context)).toEqual([]);
      }
    },
  );

  it('parks what Slack refuses inside a 200, with the fix, and sends it on a retry', async () => {
    const rig = await startSlackRig();
    rig.slack.channels.set(rig.slack.settings.channel, false);
    rig.find();
    await rig.deliver();
    expect(backlogs(rig.context)).toMatchObject([
      { parked: 1, lastError: expect.stringContaining('invite the app') },
    ]);
    rig.slack.channels.set(rig.slack.settings.channel, true);
    requeue(rig.context);
    await rig.deliver(2);
    expect([rig.slack.messages.length, backlogs(rig.context)]).toEqual([1, []]);
  });

  it('posts again after a lost reply rather than never, if it may not read the history', async () => {
    const rig = await startSlackRig();
    rig.slack.scopes = ['chat:write'];
    fail(rig.slack, 'chat.postMessage', 'reset');
    rig.find();
    await rig.deliver(3);
    expect(rig.posts()).toHaveLength(1);
  });

  it('gives a flood ten messages and a summary with a menu for each case on it, within the rate limits', async () => {
    const rig = await startSlackRig();
    rig.find(40);
    await rig.deliver();
    expect(rig.posts()).toHaveLength(11);
    expect(labels(rig.posts()[10]).filter((label) => label === 'Resolve')).toHaveLength(10);
    for (let id = 1; id <= 40; id++) rig.decide(id, 'resolved');
    await rig.app.monitor.flush();
    expect(rig.posts().map(({ edits }) => edits)).toEqual([...Array(10).fill(1), 0]);
    expect(throttled(rig)).toEqual([]);
  });
});

it.each([false, true])(
  "shows a client its own cases, and the team's notes only with updates: %s",
  async (updates) => {
    const rig = await startSlackRig(CLIENTS, (app) => ({
      acme: { ...app, scope: { organisations: ['acme'] }, updates },
    }));
    rig.find();
    const [foreign] = rig.find(1, 'example.org');
    await rig.deliver();
    note(rig, 'Internal remark');
    rig.decide(1, 'resolved', 'Another remark');
    rig.decide(2, 'resolved');
    await rig.deliver(2);

    const all = JSON.stringify(rig.slack.messages);
    expect(all).not.toMatch(new RegExp(`\\bC-2\\b|birch|${foreign.details.hostname}\\b`));
    expect(all.match(/remark/) !== null).toBe(updates);
    expect(rig.replies().map(said)).toEqual([expect.stringContaining('Resolved by analyst-1')]);
    expect(rig.posts().map(labels)).toEqual([[]]);
  },
);
