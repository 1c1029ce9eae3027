import type { Migration } from './migrate.ts';
import { actions } from './migrations/to-10/actions.ts';
import { byOrganisation } from './migrations/to-10/by-organisation.ts';
import { cases } from './migrations/to-10/cases.ts';
import { coverage } from './migrations/to-10/coverage.ts';
import { methods } from './migrations/to-10/methods.ts';
import { removePasswords } from './migrations/to-10/remove-passwords.ts';
import { reportLogs } from './migrations/to-10/report-logs.ts';
import { summaries } from './migrations/to-10/summaries.ts';
import { targets } from './migrations/to-10/targets.ts';
import { caseOrganisations } from './migrations/to-11/case-organisations.ts';
import { machines } from './migrations/to-11/machines.ts';
import { maskNames, nameTables } from './migrations/to-11/mask-names.ts';
import { noticesByCase } from './migrations/to-11/notices-by-case.ts';
import { plainText } from './migrations/to-11/plain-text.ts';
import { refusals } from './migrations/to-11/refusals.ts';

/** One for each released schema, to the next. The last leads to `schema.sql`, and takes new steps until it is released. */
export const MIGRATIONS: Migration[] = [
  {
    from: 1,
    to: 10,
    steps: [
      summaries,
      removePasswords,
      methods,
      cases,
      targets,
      byOrganisation,
      actions,
      coverage,
      reportLogs,
    ],
  },
  {
    from: 10,
    to: 11,
    // biome-ignore format: one step a line
    steps: [
      plainText,
      nameTables,
      maskNames,
      machines,
      refusals,
      caseOrganisations,
      noticesByCase,
    ],
  },
];
