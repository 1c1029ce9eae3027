import type { Pressed } from './presses.ts';

export interface SlackRecord {
  /** The cases that the channel takes. */
  cases: number[];
  /** For each message in the channel or a thread: the key that it was posted with, and its case if it is a case's own. */
  messages: { key: string; caseId: number | undefined }[];
  pressed: Pressed[];
  /** What the presser did, in the form of `Pressed.event`. */
  events: string[];
}

/** Each case has one message, and nothing is posted twice. No press is applied twice, and a note that was confirmed is there. */
export function auditSlack({ cases, messages, pressed, events }: SlackRecord) {
  const unspent = pressed.map(({ event }) => event);
  const unexplained = events.filter(
    (event) => !unspent.includes(event) || !unspent.splice(unspent.indexOf(event), 1),
  );
  return {
    cases: cases.length,
    messages: messages.length,
    presses: pressed.length,
    applied: events.length,
    lost:
      cases.filter((id) => !messages.some(({ caseId }) => caseId === id)).length +
      pressed.filter(({ event, isConfirmed }) => isConfirmed && !events.includes(event)).length,
    repeated: messages.length - new Set(messages.map(({ key }) => key)).size + unexplained.length,
  };
}
