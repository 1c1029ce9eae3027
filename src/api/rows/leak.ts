import type { PasswordForm } from '../../core/finding.ts';
import type { RowFormat } from '../page.ts';
import { capturedUrl } from './captured-url.ts';
import { date, fieldsOf, integer, text } from './fields.ts';
import { accountName, passwordForm, secretsOf, textWithout } from './secrets.ts';

const TYPES = ['stealer', 'combolist', 'database'] as const;

export interface LeakRow {
  type?: (typeof TYPES)[number];
  username: string;
  url?: string;
  /** The URL's host in lower-case punycode, or an Android package. */
  site?: string;
  date: number | null;
  /** Shared by all rows of one infection. */
  logId?: number;
  hostname?: string;
  ip?: string;
  malwarePath?: string;
  antivirus?: string;
  /** The breach that a `database` row came from. */
  breach?: string;
  password: PasswordForm;
}

export const leakRows: RowFormat<LeakRow> = {
  read(raw) {
    const username = accountName(raw.username);
    if (username === undefined) return null;
    const secrets = secretsOf(raw);
    const { url, site } = capturedUrl(raw.url, secrets);
    const label = text(raw.data_type)?.toLowerCase();
    const type = TYPES.find((known) => known === label);
    return {
      type,
      username,
      url,
      site,
      date: date(raw.log_date),
      // Ids start at 1, so 0 stands for none.
      logId: integer(raw.log_id) || integer(raw.system_id) || undefined,
      hostname: textWithout(secrets, raw.hostname),
      ip: textWithout(secrets, raw.ip),
      malwarePath: textWithout(secrets, raw.malware_path),
      antivirus: textWithout(secrets, raw.anti_virus),
      breach: textWithout(secrets, raw.database_name),
      // Stealers and combolists hold plaintext, even when masking keeps it from us.
      password: type === 'database' ? passwordForm(raw) : 'plaintext',
    };
  },
  key: (row) => `${row.date} ${row.logId} ${row.username} ${row.site}`,
};

export const emailLeakRows: RowFormat<LeakRow> = { ...leakRows, unpack: (reply) => fieldsOf(reply).data };
