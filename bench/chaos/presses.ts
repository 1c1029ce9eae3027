import { SECOND } from '../../src/base/time.ts';
import { controlsOf } from '../../src/simulator/slack/blocks.ts';
import type { SlackStandIn } from '../../src/simulator/slack/stand-in.ts';

/** The user's name in leakbell, and their id in Slack. */
export const PRESSER = { name: 'analyst-1', id: 'UANALYST' };
/** An acknowledgement that takes longer does not say that the press was stored. */
const STORED_WITHIN = 1.5 * SECOND;
const SENT_AGAIN = 4;

export interface Pressed {
  /** `1 noted Pressed 0 on 1` or `1 acknowledged`, as the event that it should become. */
  event: string;
  /** It must be in the history. Any other may have been cut short, or refused as stale. */
  isConfirmed: boolean;
}

export function caseIdOf({ metadata }: SlackStandIn['messages'][0]): number | undefined {
  const [, id] = / C-(\d+)$/.exec(metadata?.event_payload.key ?? '') ?? [];
  return id === undefined ? undefined : Number(id);
}

/** Whenever a worker connects, the last presses are delivered again, and a person acknowledges a case and adds a note. */
export function pressAtEachConnection(slack: SlackStandIn, choose: <One>(all: One[]) => One): Pressed[] {
  const pressed: Pressed[] = [];
  const payloads: object[] = [];

  async function send(payload: object, event: string, mustApply: boolean): Promise<void> {
    const press = { event, isConfirmed: false };
    pressed.push(press);
    payloads.push(payload);
    const sentAt = Date.now();
    const reply = await slack.deliver(payload);
    press.isConfirmed = mustApply && JSON.stringify(reply) === '{}' && Date.now() - sentAt < STORED_WITHIN;
  }

  slack.events.on('connected', async () => {
    for (const payload of payloads.slice(-SENT_AGAIN)) void slack.deliver(payload);
    const posts = slack.messages.filter(caseIdOf);
    if (posts.length === 0) return;
    const post = choose(posts);
    const caseId = caseIdOf(post) ?? 0;
    if (controlsOf(post.blocks).some(({ label }) => label === 'Acknowledge'))
      void send(slack.pressOf(PRESSER.id, post, 'Acknowledge'), `${caseId} acknowledged`, false);

    await slack.deliver(slack.pressOf(PRESSER.id, post, 'Add a note'));
    const form = slack.forms.pop();
    const note = `Pressed ${pressed.length} on ${caseId}`;
    if (form && form.view.title.text === `C-${caseId}`)
      await send(slack.submissionOf(form, note), `${caseId} noted ${note}`, true);
  });
  return pressed;
}
