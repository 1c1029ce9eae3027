import { paragraphsOf, type Span } from './lines.ts';
import type { Content, Tone } from './model.ts';

// SGR codes. `styleText` would second-guess the caller by looking at process.stdout.
const STYLES = { strong: 1, faint: 2 };
const COLORS: Record<Tone, number> = { critical: 31, high: 35, medium: 33, low: 36, good: 32, neutral: 39 };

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
  const codes = [span.style && STYLES[span.style], span.tone && COLORS[span.tone]].filter(Boolean);
  return codes.length > 0 ? `\x1b[${codes.join(';')}m${plain(span)}\x1b[0m` : plain(span);
}
