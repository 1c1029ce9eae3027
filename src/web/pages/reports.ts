import { localTimezone } from '../../base/calendar.ts';
import { FilterRefused, knownWord, UnknownName } from '../../findings/filter-words.ts';
import { type ReportWords, reportOf } from '../../reports/report/compose.ts';
import { REPORT_FORMATS, type ReportFormat } from '../../reports/report/formats/formats.ts';
import { fileNameOf } from '../../reports/report/formats/phrases.ts';
import { organisationsIn } from '../../reports/report/organisations.ts';
import { reportsView } from '../views/reports.ts';
import type { PageRequest } from './page-request.ts';

const TYPES: Record<ReportFormat, string> = { html: 'text/html', json: 'application/json', csv: 'text/csv' };
const PIECES_PER_TURN = 100;

export function showReportForm({ context, actor, now, show }: PageRequest) {
  return show(reportsView(organisationsIn(context, actor), localTimezone(), now));
}

/** The file that `leakbell report` writes, within the user's scope, or else the form again with what was typed. */
export async function showReport(request: PageRequest) {
  const { c, context, actor, now, show } = request;
  const given = Object.entries(c.req.query()).filter(([, typed]) => typed.trim());
  const { format = 'html', ...words }: ReportWords & { format?: string } = Object.fromEntries(given);
  try {
    return await send(request, words, knownWord('format', Object.keys(TYPES) as ReportFormat[], format));
  } catch (error) {
    if (!(error instanceof FilterRefused)) throw error;
    const refused = { ...words, reason: error.message };
    const form = reportsView(organisationsIn(context, actor), localTimezone(), now, refused);
    return show(form, error instanceof UnknownName ? 404 : 400);
  }
}

async function send({ c, context, actor }: PageRequest, words: ReportWords, format: ReportFormat) {
  const report = await reportOf(context, actor, words);
  const pieces: string[] = [];
  for (const piece of (await REPORT_FORMATS[format]())(report, true))
    if (pieces.push(piece) % PIECES_PER_TURN === 0) await context.pause();
  return c.body(pieces.join(''), 200, {
    'Content-Type': `${TYPES[format]}; charset=utf-8`,
    'Content-Disposition': `${format === 'html' ? 'inline' : 'attachment'}; filename="${fileNameOf(report)}.${format}"`,
  });
}
