import { describe, expect, it } from 'vitest';
import { DAY } from '../../src/base/time.ts';
import { eventsOfCase } from '../../src/cases/history.ts';
import { ADMIN, startDirectoryRig, USER } from '../directories/support.ts';
import { ANALYST, fail, labels, OTHER, said, startSlackRig, withSlack } from './support.ts';

const RESPONDER = { 'analyst-1': { email: 'analyst1@example.com', role: 'responder' } };

async function startWithCase(settings?, channelsOf?) {
  const rig = await startSlackRig(settings, channelsOf);
  const [first] = rig.find();
  await rig.deliver();
  await rig.connect();
  return Object.assign(rig, { first, post: rig.posts()[0] });
}

describe('a press', () => {
  it('changes the case under the name of who pressed, and so its message', async () => {
    const rig = await startWithCase();
    for (const label of ['Acknowledge', 'Dismiss', 'Reopen', 'Resolve']) {
      expect(await rig.press(ANALYST, rig.post, label)).toEqual({});
      await rig.deliver();
    }
    expect(rig.acts()).toEqual(
      ['acknowledged', 'dismissed', 'reopened', 'resolved'].map(
        (type) => `${type} by analyst.one (UANALYST)`,
      ),
    );
    expect(rig.slack.whispers).toEqual([]);
  });

  it('does nothing to a case that has changed, and shows that person the case as it is', async () => {
    const rig = await startWithCase();
    rig.grow(rig.first);
    const answer = await rig.pressAndHear(ANALYST, rig.post, 'Resolve');
    expect([rig.acts(), answer.user]).toEqual([[], ANALYST]);
    expect(said(answer)).toMatch(/Nothing was done.*other\.user/s);
    await rig.pressAndHear(ANALYST, answer, 'Resolve');
    expect(rig.caseNow().status).toBe('resolved');
  });

  it('counts once when it comes twice, or from two people at once', async () => {
    const rig = await startWithCase();
    const press = rig.slack.pressOf(ANALYST, rig.post, 'Acknowledge');
    await Promise.all([rig.slack.deliver(press), rig.slack.deliver(press)]);
    const answer = await rig.pressAndHear(OTHER, rig.post, 'Dismiss');
    expect(rig.acts()).toEqual(['acknowledged by analyst.one (UANALYST)']);
    expect(rig.slack.whispers).toEqual([answer]);
    expect(said(answer)).toContain('changed by analyst.one');
  });

  it('adds a note once through a form, which stays open if the note cannot be stored', async () => {
    const rig = await startWithCase();
    await rig.press(ANALYST, rig.post, 'Add a note');
    const submission = rig.slack.submissionOf(rig.slack.forms[0], 'Called the owner');
    fail(rig.slack, 'users.info', 'server-error');
    expect(await rig.slack.deliver(submission)).toMatchObject({ response_action: 'errors' });
    expect([await rig.slack.deliver(submission), await rig.slack.deliver(submission)]).toEqual([{}, {}]);
    await rig.deliver();
    expect(rig.replies().map(said)).toEqual([expect.stringContaining('(UANALYST): Called the owner')]);
  });

  it('closes a case from the digest, whether it is to do or in progress', async () => {
    const rig = await startWithCase({}, (app) => ({ soc: { ...app, digest: true } }));
    rig.find();
    rig.decide(2, 'acknowledged');
    await rig.deliver();
    rig.clock.advance(DAY);
    await rig.deliver(2);
    await rig.app.monitor.queueDueDigests();
    await rig.deliver();
    const digest = rig.posts().at(-1);
    for (const name of ['C-1', 'C-2'])
      expect(said(await rig.pressAndHear(ANALYST, digest, 'Resolve', name))).toContain(
        `${name} is resolved now`,
      );
    expect([rig.caseNow(1).status, rig.caseNow(2).status]).toEqual(['resolved', 'resolved']);
  });

  it("is refused on another database's message, whose case has the same id", async () => {
    const [rig, other] = [await startWithCase(), await startWithCase()];
    expect(said(await rig.pressAndHear(ANALYST, other.post, 'Resolve'))).toContain('another leakbell');
    expect(rig.acts()).toEqual([]);
  });

  it('warns of a password that the directory shows unchanged', async () => {
    const rig = await startWithDirectory('entra', {}, {});
    const answer = await rig.pressAndHear(ANALYST, rig.post, 'Resolve');
    await rig.deliver();
    for (const message of [answer, rig.post]) expect(said(message)).toContain('not changed since');
  });
});

describe('who may press', () => {
  it.each([{}, RESPONDER])('is never a guest, a bot, a leaver or a stranger (%#)', async (users) => {
    const listed = Object.keys(users).length > 0 && { guest: { slack: 'UGUEST', role: 'responder' } };
    const rig = await startWithCase({ users: { ...users, ...listed } });
    for (const user of ['UGUEST', 'USINGLE', 'ULEFT', 'UROBOT', 'UFOREIGN'])
      expect(await rig.pressAndHear(user, rig.post, 'Resolve')).toMatchObject({
        user,
        text: expect.stringContaining('full members'),
      });
    expect([rig.acts(), rig.slack.messages.length]).toEqual([[], 1]);
  });

  it.each([
    ['a viewer', { email: 'analyst2@example.com' }, 'may not change C-1'],
    [
      "another client's responder",
      { slack: OTHER, role: 'responder', scope: { domains: ['example.org'] } },
      'There is no case C-1',
    ],
    [
      'somebody with the address of a user who has another id',
      { email: 'analyst2@example.com', slack: 'UELSE', role: 'responder' },
      'not among the users',
    ],
  ])("goes by users' roles and scopes: not %s", async (_who, user, refusal) => {
    const rig = await startWithCase({
      domains: ['example.com', 'example.org'],
      users: { ...RESPONDER, 'analyst-2': user },
    });
    for (const label of ['Resolve', 'Add a note'])
      expect(said(await rig.pressAndHear(OTHER, rig.post, label))).toContain(refusal);
    await rig.press(ANALYST, rig.post, 'Resolve');
    expect([rig.acts(), rig.slack.forms]).toEqual([['resolved by analyst-1'], []]);
  });

  it("is not somebody whose address only has a user's as its lower case", async () => {
    const rig = await startWithCase({ users: { desk: { email: 'desk@example.com', role: 'responder' } } });
    expect(said(await rig.pressAndHear('UKELVIN', rig.post, 'Resolve'))).toContain('not among the users');
    expect(rig.acts()).toEqual([]);
  });

  it('is nobody on a scoped channel without users, whatever buttons an older message has', async () => {
    const rig = await startSlackRig();
    rig.find();
    await rig.deliver();
    await rig.configure((app) => ({ soc: { ...app, scope: { domains: ['example.com'] } } }));
    await rig.connect();
    expect(said(await rig.pressAndHear(ANALYST, rig.posts()[0], 'Resolve'))).toContain(
      "only leakbell's users",
    );
    expect(rig.acts()).toEqual([]);
  });
});

async function startWithDirectory(type, acme = { contain: {} }, users = RESPONDER) {
  const rig = await withSlack((channels) => startDirectoryRig(type, acme, { channels, users }));
  rig.directory.users[0].passwordChangedAt = rig.clock.now() - 100 * DAY;
  rig.infect(USER, ADMIN);
  await rig.sweep();
  await rig.app.monitor.checkAccounts();
  await rig.deliver();
  const stop = await rig.connect();
  return Object.assign(rig, { stop, post: rig.posts()[0] });
}

describe('containment', () => {
  it('shows its preview to that person, and acts once on what it showed', async () => {
    const rig = await startWithDirectory('entra');
    const admin = rig.directory.users.pop();
    const preview = await rig.pressAndHear(ANALYST, rig.post, 'End sessions');
    expect([rig.changed(), labels(preview)]).toEqual([[], ['End sessions for 1 account']]);

    rig.directory.users.push(admin);
    expect(said(await rig.pressAndHear(ANALYST, preview, 'End sessions'))).toContain(
      'done for 1 of 2 accounts',
    );
    expect(said(await rig.pressAndHear(ANALYST, preview, 'End sessions'))).toContain('Nothing was done');
    expect(rig.changed()).toEqual([USER]);
    expect(eventsOfCase(rig.context.db, 1).at(-1)).toMatchObject({ type: 'contained', actor: 'analyst-1' });
  });

  it('takes 25 accounts at a time, says how many are left, and takes those next', async () => {
    const rig = await startWithDirectory('okta');
    const logins = Array.from({ length: 27 }, (_, index) => `user${index}@example.com`);
    for (const login of logins) rig.directory.addUser({ login });
    rig.infect(...logins);
    await rig.sweep();
    await rig.deliver(3);
    const press = (message) => rig.pressAndHear(ANALYST, message, 'End sessions');

    const preview = await press(rig.posts()[1]);
    expect(said(preview)).toContain('leaves out 2 accounts, with 2 still to do');
    expect(said(await press(preview))).toContain('Still to do: 2 accounts');
    expect(rig.changed()).toHaveLength(25);
    expect(eventsOfCase(rig.context.db, 2).filter(({ type }) => type === 'contained')).toHaveLength(25);
    for (const login of rig.changed()) expect(said(preview)).toContain(`• ${login.split('@')[0]}@`);

    expect(said(await press(await press(rig.posts()[1])))).not.toContain('Still to do');
    expect(new Set(rig.changed())).toEqual(new Set(logins));
  });

  it('offers what the directory can do', async () => {
    const { post } = await startWithDirectory('active-directory');
    expect(labels(post).slice(4)).toEqual(['Require a new password…']);
  });

  it('is for nobody without users', async () => {
    const rig = await startWithDirectory('entra');
    const preview = await rig.pressAndHear(ANALYST, rig.post, 'End sessions');
    await rig.stop();
    await rig.restart({ users: {} });
    await rig.connect();
    for (const message of [rig.post, preview])
      expect(said(await rig.pressAndHear(ANALYST, message, 'End sessions'))).toContain(
        "Only leakbell's users",
      );
    await rig.press(ANALYST, rig.post, 'Acknowledge');
    await rig.deliver();
    expect([rig.changed(), labels(rig.post)]).toEqual([[], ['Resolve', 'Dismiss', 'Add a note']]);
  });
});
