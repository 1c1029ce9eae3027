import { randomUUID } from 'node:crypto';

/** Receivers drop repeats by it, so it stands for one content: other content gets another. */
export function newMessageId(): string {
  return `msg_${randomUUID()}`;
}
