import type { ActionsBlock, Overflow, PlainTextElement, SectionBlock } from '@slack/types';
import { fit } from '../../cards/fit.ts';
import { type Paragraph, paragraphsOf, type Span } from '../../cards/lines.ts';
import type { Content, ShownCase, Tone } from '../../cards/model.ts';
import type { Button, Layout } from './slack-app.ts';

const MOST_BLOCKS = 50;
const LONGEST_SECTION = 3000;
const LONGEST_TEXT = 3999;
// Slack publishes no limit for a whole message. This is about as much as anybody reads.
const LONGEST_MESSAGE = 12_000;

const MARKS: Record<Tone, string> = {
  critical: '🔴',
  high: '🟠',
  medium: '🟡',
  low: '🔵',
  good: '🟢',
  neutral: '⚪',
};

/** Without these, Slack would fetch whatever it takes for a link. `text`, unlike a block, has no `verbatim`. */
export const NO_PREVIEWS = { mrkdwn: false, unfurl_links: false, unfurl_media: false };

type ButtonsOf = (one: ShownCase) => Button[];

/** @param menuOf what can be done to each case that the message lists */
export function layOut(content: Content, menuOf: ButtonsOf = () => []): Layout {
  const render = (fitted: Content) => paragraphsOf(fitted).flatMap((lines) => sectionsOf(lines, menuOf));
  // Two blocks are left for what a caller adds.
  const fits = (blocks: SectionBlock[]) =>
    blocks.length <= MOST_BLOCKS - 2 &&
    JSON.stringify(blocks.map(({ type, text }) => ({ type, text }))).length <= LONGEST_MESSAGE;
  return { text: escapeEntities(content.subject), blocks: fit(content, render, fits) };
}

/** Some lines of plain text. */
export function layOutText(subject: string, lines: string[]): Layout {
  return {
    text: clipped(escapeEntities(subject), LONGEST_TEXT),
    blocks: sectionsOf(
      lines.map((text) => [{ text }]),
      () => [],
    ),
  };
}

export function withButtons({ text, blocks }: Layout, buttons: Button[]): Layout {
  const elements: ActionsBlock['elements'] = buttons.map(({ name, label, value, style }) => ({
    type: 'button',
    action_id: name,
    text: plainText(label),
    value,
    style,
  }));
  return { text, blocks: elements.length > 0 ? [...blocks, { type: 'actions', elements }] : blocks };
}

export function plainText(text: string): PlainTextElement {
  return { type: 'plain_text', text, emoji: false };
}

/**
 * The whole message as `text`, for a receiver such as Mattermost that ignores `blocks`. That one reads it as Markdown
 * whatever it is told, so vendor text must not be able to mention anybody or make a link.
 */
export function wholeText(content: Content): string {
  const plain = ({ text, url }: Span) =>
    mrkdwn({ text: text.replace(/(?<![\p{L}\p{N}])@/gu, '＠').replaceAll('](', '] ('), url });
  const render = (fitted: Content) =>
    paragraphsOf(fitted)
      .map((lines) => lines.map((line) => line.map(plain).join('')).join('\n'))
      .join('\n\n');
  return clipped(
    fit(content, render, ({ length }) => length <= LONGEST_TEXT),
    LONGEST_TEXT,
  );
}

/** Joins lines into as few sections as fit. A section ends at a line about a case, and has that case's menu. */
function sectionsOf(paragraph: Paragraph, menuOf: ButtonsOf): SectionBlock[] {
  const sections: { text: string; buttons: Button[] }[] = [];
  for (const line of paragraph) {
    const text = clipped(line.map(mrkdwn).join(''), LONGEST_SECTION);
    const buttons = line.flatMap((span) => (span.case ? menuOf(span.case) : []));
    const last = sections.at(-1);
    if (last?.buttons.length === 0 && last.text.length + text.length < LONGEST_SECTION)
      Object.assign(last, { text: `${last.text}\n${text}`, buttons });
    else sections.push({ text, buttons });
  }
  return sections.map(({ text, buttons }) => ({
    type: 'section',
    text: { type: 'mrkdwn', text, verbatim: true },
    ...(buttons.length > 0 && { accessory: menu(buttons) }),
  }));
}

function menu(buttons: Button[]): Overflow {
  const options = buttons.map(({ label, value }) => ({ text: plainText(label), value }));
  return { type: 'overflow', action_id: 'menu', options };
}

/** The cut leaves no half of an entity or a character. */
function clipped(escaped: string, most: number): string {
  return escaped.length <= most ? escaped : `${escaped.slice(0, most - 1).replace(/&\w*$|\p{Cs}$/u, '')}…`;
}

function mrkdwn({ text, style, tone, url }: Span): string {
  const literal = escapeEntities(withoutFormatting(text));
  const mark = tone ? `${MARKS[tone]} ` : '';
  if (url) return `${mark}<${escapeEntities(url).replaceAll('|', '%7C')}|${literal}>`;
  return `${mark}${style === 'strong' ? `*${literal}*` : literal}`;
}

function escapeEntities(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/**
 * mrkdwn has no escape for its marks, so they become characters that look alike. An underscore inside
 * a word formats nothing and stays, so that usernames can be copied. Code spans keep `:a:` from turning
 * part of an IPv6 address into an emoji.
 */
function withoutFormatting(text: string): string {
  return text
    .replaceAll('*', '∗')
    .replaceAll('~', '∼')
    .replaceAll('`', 'ˋ')
    .replace(/(?<![A-Za-z0-9])_/g, 'ˍ')
    .replace(/\S+/g, (word) => (/:[\w+-]+:/.test(word) ? `\`${word}\`` : word));
}
