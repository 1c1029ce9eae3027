import { expect, it } from 'vitest';
import { auditSlack } from './audit-slack.ts';

const POST = { key: 'C-1', caseId: 1 };
const CLEAN = {
  cases: [1],
  messages: [POST, { key: 'msg_1', caseId: undefined }],
  pressed: [
    { event: '1 noted Pressed 0', isConfirmed: true },
    { event: '1 resolved', isConfirmed: false },
  ],
  events: ['1 noted Pressed 0'],
};

it.each([
  ['nothing in a clean run', {}, 0, 0],
  ['a case with no message', { messages: [] }, 1, 0],
  ['a case with two', { messages: [POST, POST] }, 0, 1],
  ['a confirmed note that is missing', { events: [] }, 1, 0],
  ['a press that was applied twice', { events: [...CLEAN.events, '1 resolved', '1 resolved'] }, 0, 1],
])('the audit of Slack finds %s', (_what, changes, lost, repeated) => {
  expect(auditSlack({ ...CLEAN, ...changes })).toMatchObject({ lost, repeated });
});
