import { localTimezone } from '../../base/calendar.ts';
import { knownWord, UnknownName } from '../../findings/filter-words.ts';
import { type ReportWords, reportOf } from '../../reports/report/compose.ts';
import { REPORT_FORMATS, type ReportFormat } from '../../reports/report/formats/formats.ts';
import { fileNameOf } from '../../reports/report/formats/phrases.ts';
import { organisationsIn } from '../../reports/report/organisations.ts';
import { reportsView } from '../views/reports.ts';
import { NotFound, type PageRequest } from './page-request.ts';

const TYPES: Record<ReportFormat, string> = { html: 'text/html', json: 'application/json', csv: 'text/csv' };
const PIECES_PER_TURN = 100;

export function showReportForm({ context, actor, now, show }: PageRequest) {
  return show(reportsView(organisationsIn(context, actor), localTimezone(), now));
}

/** The file that `leakbell report` writes, within the user's scope. */
export async function showReport({ c, context, actor }: PageRequest) {
  const given = Object.entries(c.req.query()).filter(([, typed]) => typed.trim());
  const { format: typed = 'html', ...words }: ReportWords & { format?: string } = Object.fromEntries(given);
  const format = knownWord('format', Object.keys(TYPES) as ReportFormat[], typed);
  const report = await reportOf(context, actor, words).catch((error: unknown) => {
    throw error instanceof UnknownName ? new NotFound('No such organisation', error.message) : error;
  });

  const pieces: string[] = [];
  for (const piece of (await REPORT_FORMATS[format]())(report))
    if (pieces.push(piece) % PIECES_PER_TURN === 0) await context.pause();
  return c.body(pieces.join(''), 200, {
    'Content-Type': `${TYPES[format]}; charset=utf-8`,
    'Content-Disposition': `${format === 'html' ? 'inline' : 'attachment'}; filename="${fileNameOf(report)}.${format}"`,
  });
}
