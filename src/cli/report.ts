import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import type { Io } from '../app/io.ts';
import { FilterRefused } from '../findings/filter-words.ts';
import type { ReportWords } from '../reports/report/compose.ts';
import { REPORT_FORMATS, type ReportFormat } from '../reports/report/formats/formats.ts';
import { operator } from '../targets/actor.ts';
import { UsageError } from './errors.ts';
import { addExamples } from './examples.ts';
import { withDatabase } from './with-database.ts';

export function registerReport(program: Command, io: Io): void {
  const command = program
    .command('report')
    .description('write a report of cases, response times and coverage to standard output')
    .option('--org <key>', 'one organisation (default: all)')
    .option('--month <month>', 'a calendar month, such as 2027-01 (default: the last whole one)')
    .option('--since <when>', 'from the start of a day (2027-01-05), a time, or an age (7d)')
    .option('--until <when>', 'to the end of a day, or to a time or an age')
    .option('--timezone <zone>', "the IANA time zone of days and months (default: the machine's)")
    .addOption(
      new Option('--format <format>', 'how to write it').choices(Object.keys(REPORT_FORMATS)).default('html'),
    )
    .action(({ format, ...words }: ReportWords & { format: ReportFormat }) =>
      withDatabase(command, io, {}, async (context) => {
        const { reportAtOnce } = await import('../reports/report/compose.ts');
        const render = await REPORT_FORMATS[format]();
        try {
          await pipeline(render(reportAtOnce(context, operator(), words)), io.stdout, { end: false });
        } catch (error) {
          throw error instanceof FilterRefused ? new UsageError(`--${error.message}`) : error;
        }
      }),
    );
  addExamples(command, 'report --org acme --month 2027-01 > acme.html', 'report --since 90d --format json');
}
