import type { ModalView } from '@slack/types';
import { z } from 'zod';
import { plainText } from '../alerts/channels/slack/layout.ts';
import { caseName } from '../cases/case.ts';
import { LONGEST_NOTE } from '../cases/refusal.ts';
import { type Command, readCommand, valueOfCommand } from './buttons.ts';

/** A press of a button, a choice from a menu, or a note that was sent from its form. */
export interface Press {
  /** The same when Slack delivers it again. */
  id: string;
  user: { id: string; team_id?: string };
  command: Command;
  /** Where the button was. A form has no such place. */
  button?: { channel: string; ts: string; trigger: string };
  note?: string;
}

const user = z.object({ id: z.string(), team_id: z.string().optional() });

const payload = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('block_actions'),
    user,
    trigger_id: z.string(),
    container: z.object({ channel_id: z.string(), message_ts: z.string() }),
    actions: z.array(
      z.object({
        action_ts: z.string(),
        value: z.string().optional(),
        selected_option: z.object({ value: z.string() }).optional(),
      }),
    ),
  }),
  z.object({
    type: z.literal('view_submission'),
    user,
    view: z.object({
      id: z.string(),
      private_metadata: z.string(),
      state: z.object({
        values: z.object({ note: z.object({ note: z.object({ value: z.string().nullish() }) }) }),
      }),
    }),
  }),
]);

/** Nothing for a payload that comes from none of leakbell's buttons. */
export function readPress(body: unknown): Press | undefined {
  const { data } = payload.safeParse(body);
  if (!data) return undefined;
  const { user } = data;
  if (data.type === 'view_submission') {
    const { id, private_metadata: value, state } = data.view;
    const command = readCommand(value);
    return command?.name === 'note'
      ? { id, user, command, note: state.values.note.note.value ?? '' }
      : undefined;
  }
  const [action] = data.actions;
  const command = readCommand(action?.value ?? action?.selected_option?.value ?? '');
  const button = {
    channel: data.container.channel_id,
    ts: data.container.message_ts,
    trigger: data.trigger_id,
  };
  return command && { id: `${user.id} ${action?.action_ts}`, user, command, button };
}

export function noteForm(command: Command): ModalView {
  return {
    type: 'modal',
    callback_id: 'note',
    private_metadata: valueOfCommand(command),
    title: plainText(caseName(command.caseId)),
    submit: plainText('Add the note'),
    blocks: [
      {
        type: 'input',
        block_id: 'note',
        label: plainText('Note'),
        element: { type: 'plain_text_input', action_id: 'note', multiline: true, max_length: LONGEST_NOTE },
      },
    ],
  };
}

/** The reply that keeps the form open, with what was typed. */
export function formRefusal(reason: string): object {
  return { response_action: 'errors', errors: { note: reason } };
}
