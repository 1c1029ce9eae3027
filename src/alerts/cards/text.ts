import { dotted } from '../../base/text/phrases.ts';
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

/** For a terminal or the text part of a mail. A link goes at the end of its line. Ends with a line break. */
export function renderText(content: Content, { color }: { color: boolean }): string {
  const render = (span: Span) => (color ? painted(span) : span.text);
  const paragraphs = paragraphsOf(content).map((lines) =>
    lines.map((line) => dotted(line.map(render).join(''), ...line.map(({ url }) => url))).join('\n'),
  );
  return `${paragraphs.join('\n\n')}\n`;
}

function painted(span: Span): string {
  return paint(span.text, span.style && STYLES[span.style], span.tone && COLORS[span.tone]);
}
