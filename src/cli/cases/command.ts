import type { Command } from 'commander';
import { caseDetails } from '../../accounts/of-case.ts';
import { listAccounts } from '../../accounts/queries.ts';
import { catchUpAccounts } from '../../accounts/review.ts';
import { stepsNow } from '../../alerts/case-entry.ts';
import type { Io } from '../../app/io.ts';
import { inertJson } from '../../base/text/inert-text.ts';
import { blockingPhrase } from '../../cases/blocklist.ts';
import { caseName } from '../../cases/case.ts';
import { publicCaseInFull } from '../../cases/public.ts';
import { listCases } from '../../cases/queries.ts';
import { withContainment } from '../../directories/containment/of-account.ts';
import { MOST_ACCOUNTS } from '../../findings/company-accounts.ts';
import { addExamples } from '../examples.ts';
import { addListing } from '../listing/command.ts';
import { writeRows } from '../listing/formats.ts';
import { caseNamed } from '../named.ts';
import { print } from '../output.ts';
import { type CaseFlags, caseFilterOfFlags, caseOptions } from './filters.ts';
import { caseFormats, describeCase } from './formats.ts';

export function registerCases(program: Command, io: Io): void {
  const command = program
    .command('cases [id]')
    .description('list or export cases, newest first, or show one with its history');
  for (const option of caseOptions()) command.addOption(option);
  const formats = caseFormats(Date.now);
  addListing(command, io, {
    noun: 'case',
    formats,
    tableRows: 50,

    async rows(context, actor, flags: CaseFlags) {
      await catchUpAccounts(context);
      return listCases(context, actor, caseFilterOfFlags(context, actor, flags));
    },

    async show(context, actor, id, format) {
      await catchUpAccounts(context);
      const details = caseDetails(context, actor, caseNamed(context, actor, id));
      if (format === 'table') {
        const most = details.machine ? details.accountCount : MOST_ACCOUNTS;
        const { items } = listAccounts(context, actor, { caseId: details.id }, most);
        const steps = details.lead ? stepsNow(context, actor, details, details.lead) : [];
        const blocking = blockingPhrase(context, details.id);
        return print(
          io,
          ...describeCase(details, withContainment(context.db, items), steps, context.clock.now()),
          blocking && `${blocking} "leakbell takedown ${caseName(details.id)}" writes an abuse report.`,
        );
      }
      if (format === 'csv') return void (await writeRows(io, formats.csv, [details]));
      print(io, inertJson(publicCaseInFull(details), format === 'json' ? 2 : undefined));
    },
  });
  addExamples(command, 'cases --status open,acknowledged', 'cases --org acme --overdue', 'cases C-12');
}
