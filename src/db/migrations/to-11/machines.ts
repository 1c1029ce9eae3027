import type Sqlite from 'better-sqlite3';
import { personOf } from '../released-keys.ts';

const MONTH_MS = 30 * 24 * 60 * 60 * 1000;
/** No finding listed more accounts than this. */
const ACCOUNTS_LISTED = 100;

/**
 * An infection's machine is stored once, by its case, in place of a list of accounts in each finding.
 *
 * The last month's machines wait to be read where somebody may have been missed: the record was never read or was
 * cut off, and the case still needs work; or the findings were ignored, which hid every account beside them.
 */
export function machines(connection: Sqlite.Database): void {
  connection.function('machine_account', { deterministic: true }, personOf);
  connection.exec(`
    CREATE TABLE machines (
      case_id INTEGER PRIMARY KEY REFERENCES cases ON DELETE CASCADE,
      log_id INTEGER NOT NULL,
      dated_at INTEGER NOT NULL,
      state TEXT NOT NULL,
      tries INTEGER NOT NULL DEFAULT 0,
      retry_at INTEGER NOT NULL DEFAULT 0
    ) STRICT;
    CREATE INDEX machines_waiting ON machines (dated_at) WHERE state = 'waiting';

    -- Company logins only. "account" is as in findings, and "host" is empty once it has been erased.
    CREATE TABLE machine_logins (
      case_id INTEGER NOT NULL REFERENCES machines ON DELETE CASCADE,
      account TEXT NOT NULL,
      username TEXT NOT NULL,
      host TEXT NOT NULL,
      label TEXT,
      UNIQUE (case_id, username, host)
    ) STRICT;

    INSERT INTO machines (case_id, log_id, dated_at, state)
    SELECT id, log_id, dated_at, CASE
      WHEN opened_at > (SELECT max(opened_at) FROM cases) - ${MONTH_MS} AND NOT is_made_up AND iif(
        is_ignored, NOT is_read OR accounts > 0,
        status IN ('open', 'acknowledged') AND (NOT is_read OR accounts >= ${ACCOUNTS_LISTED})
      ) THEN 'waiting'
      WHEN is_read THEN 'read' ELSE 'unavailable' END
    FROM (
      SELECT cases.id, cases.status, opened_at, max(details ->> 'logId') AS log_id,
        coalesce(max(occurred_at), opened_at) AS dated_at, max(ignored) AS is_ignored,
        max(details -> 'otherLogins' IS NOT NULL) AS is_read,
        coalesce(max(json_array_length(details, '$.companyAccounts')), 0) AS accounts,
        max(reasons LIKE '["MADE-UP DATA%') AS is_made_up
      FROM cases CROSS JOIN findings INDEXED BY findings_by_case ON case_id = cases.id
      WHERE cases.kind = 'stealer' AND NOT history GROUP BY cases.id
    ) WHERE log_id > 0;

    INSERT OR IGNORE INTO machine_logins
    SELECT case_id, machine_account(account.value ->> 'username'), account.value ->> 'username',
      coalesce(host.value, ''), account.value ->> 'label'
    FROM (
      SELECT case_id, details -> 'companyAccounts' AS accounts, min(seq) AS seq
      FROM machines CROSS JOIN findings INDEXED BY findings_by_case USING (case_id) GROUP BY 1, 2
    ) AS lists, json_each(lists.accounts) AS account LEFT JOIN json_each(account.value, '$.hosts') AS host
    ORDER BY seq, account.key, host.key;

    UPDATE findings SET details = json_remove(details, '$.companyAccounts')
    WHERE case_id IN (SELECT case_id FROM machines) AND details -> 'companyAccounts' IS NOT NULL;
  `);
}
