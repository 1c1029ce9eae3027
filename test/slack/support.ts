import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { SECOND } from '../../src/base/time.ts';
import { eventsOfCase } from '../../src/cases/history.ts';
import { getCase } from '../../src/cases/table.ts';
import { controlsOf, textOf } from '../../src/simulator/slack/blocks.ts';
import { startSlack } from '../../src/simulator/slack/stand-in.ts';
import { withCases } from '../cases/support.ts';
import { infections, readWhole } from '../support/infections.ts';
import { onlySources, startRig } from '../support/rig.ts';

export const [ANALYST, OTHER] = ['UANALYST', 'UOTHER'];

const MEMBERS = [
  { id: ANALYST, name: 'analyst.one', profile: { email: 'Analyst1@example.com' } },
  { id: OTHER, name: 'analyst.two', profile: { email: 'analyst2@example.com' } },
  { id: 'UKELVIN', profile: { email: 'des\u212a@example.com' } },
  { id: 'UGUEST', is_restricted: true },
  { id: 'USINGLE', is_ultra_restricted: true },
  { id: 'ULEFT', deleted: true },
  { id: 'UROBOT', is_bot: true },
  { id: 'UFOREIGN', team_id: 'TELSEWHERE', profile: { email: 'analyst1@example.com' } },
];

export const said = (message) => textOf(message.blocks);
export const labels = (message) => controlsOf(message.blocks).map(({ label }) => label);

/** @param start opens a rig whose baseline is over, with these channels */
export async function withSlack(start, channelsOf = (app) => ({ soc: app })) {
  let now = Date.now;
  const slack = await startSlack({ now: () => now(), members: MEMBERS });
  onTestFinished(slack.close);
  // Silent through the baseline, so that the channel holds only what a test causes.
  const rig = await start({ quiet: { type: 'webhook', alerts: false } });
  now = rig.clock.now;
  const configure = (of, settings = {}) =>
    rig.restart({ channels: of({ ...slack.settings, health: false }), ...settings });
  await configure(channelsOf);

  return Object.assign(rig, {
    slack,
    configure,
    /** What the channel shows. */
    posts: () => slack.messages.filter(({ thread }) => !thread),
    replies: () => slack.messages.filter(({ thread }) => thread),
    caseNow: (id = 1) => getCase(rig.context.db, id),
    /** `acknowledged by analyst-1`, for each thing that a person did. */
    acts: (id = 1) =>
      eventsOfCase(rig.context.db, id)
        .filter(({ actor }) => actor !== 'leakbell')
        .map(({ type, actor }) => `${type} by ${actor}`),

    async deliver(seconds = 1) {
      for (let second = 0; second < seconds; second++) {
        await rig.app.monitor.deliverDue();
        rig.clock.advance(SECOND);
      }
    },

    /** Answers a function that stops it, as a signal would. */
    async connect() {
      const { app } = rig;
      const connected = once(slack.events, 'connected');
      const listening = app.answerSlack();
      const stop = () => {
        app.stop();
        return listening;
      };
      onTestFinished(stop);
      await connected;
      return stop;
    },

    /** For a press that is answered in the channel alone. */
    press: (...press) => slack.deliver(slack.pressOf(...press)),

    /** Answers what that person alone is then told. */
    async pressAndHear(...press) {
      const before = slack.whispers.length;
      await rig.press(...press);
      while (slack.whispers.length === before) await once(slack.events, 'call');
      return slack.whispers.at(-1);
    },
  });
}

export async function startSlackRig(settings = {}, channelsOf?) {
  const rig = await withSlack(async (channels) => {
    const started = await startRig({ sources: onlySources('stealer'), ...settings, channels });
    await started.sweep();
    return withCases(started);
  }, channelsOf);

  return Object.assign(rig, {
    /** One case for each. */
    find(amount = 1, domain = 'example.com') {
      const found = infections(rig.context, amount).map((one) => ({
        ...one,
        domain,
        subject: one.subject.replace('example.com', domain),
      }));
      readWhole(rig.context, found);
      return found;
    },
    /** Another login on the same machine. */
    grow(first) {
      readWhole(rig.context, [{ ...first, id: `${first.id.slice(1)}0`, subject: `other.${first.subject}` }]);
    },
  });
}

/** Faults the next calls of a method. */
export function fail(slack, method, ...faults) {
  slack.onRequest((called) => (called === method ? faults.shift() : undefined));
}
