import type { KnownBlock, ModalView } from '@slack/types';
import { z } from 'zod';

// The parts of Block Kit that the stand-in knows, with Slack's limits. Anything else is refused.

const upTo = (most: number) => z.string().min(1).max(most);
const plain = (most: number) =>
  z.strictObject({ type: z.literal('plain_text'), text: upTo(most), emoji: z.boolean().optional() });
const text = z.union([
  plain(3000),
  z.strictObject({ type: z.literal('mrkdwn'), text: upTo(3000), verbatim: z.boolean().optional() }),
]);

const button = z.strictObject({
  type: z.literal('button'),
  action_id: upTo(255),
  text: plain(75),
  value: upTo(2000),
  style: z.enum(['primary', 'danger']).optional(),
});

const overflow = z.strictObject({
  type: z.literal('overflow'),
  action_id: upTo(255),
  options: z
    .array(z.strictObject({ text: plain(75), value: upTo(150) }))
    .min(1)
    .max(5),
});

const block = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('section'), text, accessory: overflow.optional() }),
  z.strictObject({ type: z.literal('context'), elements: z.array(text).min(1).max(10) }),
  z.strictObject({
    type: z.literal('actions'),
    elements: z
      .array(button)
      .min(1)
      .max(25)
      .refine((all) => new Set(all.map((one) => one.action_id)).size === all.length),
  }),
]) satisfies z.ZodType<KnownBlock>;

export const blocks = z.array(block).max(50);
export type Blocks = z.output<typeof blocks>;

export const form = z.strictObject({
  type: z.literal('modal'),
  callback_id: upTo(255),
  private_metadata: upTo(3000),
  title: plain(24),
  submit: plain(24),
  blocks: z.tuple([
    z.strictObject({
      type: z.literal('input'),
      block_id: upTo(255),
      label: plain(2000),
      element: z.strictObject({
        type: z.literal('plain_text_input'),
        action_id: upTo(255),
        multiline: z.boolean().optional(),
        max_length: z.number().max(3000).optional(),
      }),
    }),
  ]),
}) satisfies z.ZodType<ModalView>;
export type Form = z.output<typeof form>;

/** What a person reads, without the buttons. */
export function textOf(all: Blocks): string {
  return all
    .flatMap((one) => (one.type === 'section' ? [one.text] : one.type === 'context' ? one.elements : []))
    .map((one) => one.text)
    .join('\n');
}

/** Each button and each option of a menu: its label, the text beside it, and what a press sends. */
export function controlsOf(all: Blocks): { label: string; beside: string; action: object }[] {
  return all.flatMap((one) => {
    if (one.type === 'actions')
      return one.elements.map((element) => ({
        label: element.text.text,
        beside: '',
        action: element as object,
      }));
    if (one.type !== 'section' || !one.accessory) return [];
    const { options, ...menu } = one.accessory;
    return options.map((option) => ({
      label: option.text.text,
      beside: one.text.text,
      action: { ...menu, selected_option: option },
    }));
  });
}
