import type { Report } from '../report.ts';

/** Text in pieces, so that a report of any size is written in bounded memory. */
export type Renderer = (report: Report) => Iterable<string>;

/** Each is loaded when it is first asked for. */
export const REPORT_FORMATS = {
  html: async () => (await import('./html/page.ts')).renderHtml,
  json: async () => (await import('./json.ts')).renderJson,
  csv: async () => (await import('./csv.ts')).renderCsv,
} satisfies Record<string, () => Promise<Renderer>>;

export type ReportFormat = keyof typeof REPORT_FORMATS;
