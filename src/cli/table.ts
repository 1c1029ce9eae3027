import { inert } from '../base/text/inert-text.ts';
import type { Fact } from '../base/text/phrases.ts';

/** Aligned columns, with no final line break. Every cell is made inert. */
export function formatTable(headers: string[], rows: string[][]): string {
  const lines = [headers.map((header) => header.toUpperCase()), ...rows].map((cells) =>
    cells.map((cell) => inert(cell)),
  );
  const widths = headers.map((_, column) =>
    lines.reduce((widest, cells) => Math.max(widest, cells[column]?.length ?? 0), 0),
  );
  return lines
    .map((cells) =>
      cells
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

/** The values must be inert already. */
export function formatFacts(facts: Fact[]): string {
  const width = Math.max(...facts.map(({ label }) => label.length));
  return facts.map(({ label, value }) => `${label.padEnd(width)}  ${value}`).join('\n');
}

export function formatSteps(steps: string[]): string | false {
  return steps.length > 0 && ['Next steps', ...steps.map((step) => `- ${step}`)].join('\n');
}
