import type { Migration } from './migrate.ts';
import { actions } from './migrations/actions.ts';
import { byOrganisation } from './migrations/by-organisation.ts';
import { caseOrganisations } from './migrations/case-organisations.ts';
import { cases } from './migrations/cases.ts';
import { coverage } from './migrations/coverage.ts';
import { firstSchema } from './migrations/first-schema.ts';
import { machines } from './migrations/machines.ts';
import { maskNames, nameTables } from './migrations/mask-names.ts';
import { methods } from './migrations/methods.ts';
import { plainText } from './migrations/plain-text.ts';
import { refusals } from './migrations/refusals.ts';
import { removePasswords } from './migrations/remove-passwords.ts';
import { reportLogs } from './migrations/report-logs.ts';
import { summaries } from './migrations/summaries.ts';
import { targets } from './migrations/targets.ts';

/**
 * The schema's version is the number of these that have run. Once one is released it never changes:
 * add another.
 */
export const MIGRATIONS: Migration[] = [
  firstSchema,
  summaries,
  removePasswords,
  methods,
  cases,
  targets,
  byOrganisation,
  actions,
  coverage,
  reportLogs,
  plainText,
  nameTables,
  maskNames,
  machines,
  refusals,
  caseOrganisations,
];
