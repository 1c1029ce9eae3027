import { inert } from './inert-text.ts';

/**
 * Text for a CSV writer that escapes formulas. That sees only the first character, so spaces and controls go
 * first. In many locales a spreadsheet also starts a new cell at a semicolon.
 */
export function cell(text: string): string {
  return inert(text).replace(/;(?=[ "]*[=+\-@＝＋－＠])/g, ";'");
}
