import { paragraphsOf, type Span } from './lines.ts';
import type { Content, Tone } from './model.ts';
import { type Paint, paint } from './paint.ts';

const STYLES = { strong: 'bold', faint: 'dim' } as const;
const COLORS: Record<Tone, Paint> = {
  critical: 'red',
  high: 'magenta',
  medium: 'yellow',
  low: 'cyan',
  good: 'green',
  neutral: 'plain',
};

/** For a terminal or the text part of a mail. Ends with a line break. */
export function renderText(content: Content, { color }: { color: boolean }): string {
  const render = color ? painted : plain;
  const paragraphs = paragraphsOf(content).map((lines) =>
    lines.map((line) => line.map(render).join('')).join('\n'),
  );
  return `${paragraphs.join('\n\n')}\n`;
}

function plain({ text, url }: Span): string {
  return url ? `${text}: ${url}` : text;
}

function painted(span: Span): string {
  return paint(plain(span), span.style && STYLES[span.style], span.tone && COLORS[span.tone]);
}
