import type { Migration } from './migrate.ts';
import { dropTriggers } from './migrations/step.ts';
import { cases } from './migrations/to-10/cases.ts';
import { emptyTables } from './migrations/to-10/empty-tables.ts';
import { methods } from './migrations/to-10/methods.ts';
import { outbox } from './migrations/to-10/outbox.ts';
import { removePasswords } from './migrations/to-10/remove-passwords.ts';
import { reportLogs } from './migrations/to-10/report-logs.ts';
import { accounts } from './migrations/to-11/accounts.ts';
import { caseOrganisations } from './migrations/to-11/case-organisations.ts';
import { confirmedLookalikes } from './migrations/to-11/confirmed-lookalikes.ts';
import { foreignKeys } from './migrations/to-11/foreign-keys.ts';
import { machines } from './migrations/to-11/machines.ts';
import { maskNames, nameTables } from './migrations/to-11/mask-names.ts';
import { newTables } from './migrations/to-11/new-tables.ts';
import { noticesByCase } from './migrations/to-11/notices-by-case.ts';
import { oneStateForAList } from './migrations/to-11/one-state-for-a-list.ts';
import { oneStatus } from './migrations/to-11/one-status.ts';
import { oneWait } from './migrations/to-11/one-wait.ts';
import { plainText } from './migrations/to-11/plain-text.ts';

/** One for each released schema, to the next. The last leads to `schema.sql`, and takes new steps until it is released. */
export const MIGRATIONS: Migration[] = [
  {
    from: 1,
    to: 10,
    steps: [removePasswords, methods, cases, outbox, reportLogs, emptyTables],
  },
  {
    from: 10,
    to: 11,
    // biome-ignore format: one step a line
    steps: [
      dropTriggers,
      plainText,
      nameTables,
      maskNames,
      machines,
      caseOrganisations,
      noticesByCase,
      oneStatus,
      oneWait,
      oneStateForAList,
      foreignKeys,
      accounts,
      confirmedLookalikes,
      newTables,
    ],
  },
];
