import type { Report } from '../report.ts';

/**
 * Text in pieces, so that a report of any size is written in bounded memory.
 * @param isServed it is shown among the pages, so it can link to them
 */
export type Renderer = (report: Report, isServed?: boolean) => Iterable<string>;

/** Each is loaded when it is first asked for. */
export const REPORT_FORMATS = {
  html: async () => (await import('./html/page.ts')).renderHtml,
  json: async () => (await import('./json.ts')).renderJson,
  csv: async () => (await import('./csv.ts')).renderCsv,
} satisfies Record<string, () => Promise<Renderer>>;

export type ReportFormat = keyof typeof REPORT_FORMATS;
