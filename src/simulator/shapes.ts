import { HOUR, isoSeconds, utcDay } from '../base/time.ts';
import type { LeakRow, LookalikeRow, PostRow, RawRow } from './data/rows.ts';
import { STOCK_DESCRIPTION } from './data/samples.ts';
import { dateTime, timeOf } from './dates.ts';
import type { Quirks } from './quirks.ts';

interface Detail {
  masked: boolean;
  systemInfo: boolean;
}

const DATE_FIELDS = new Set([
  'log_date',
  'breach_date',
  'discovered_at',
  'published_at',
  'creation_date_iso',
]);

export function showUrl<Url extends string | null>(url: Url, quirks: Quirks): Url | string {
  return quirks.variedShapes && typeof url === 'string' ? url.replace(/^https?:\/\//, '') : url;
}

/** Undefined leaves the field out of the JSON. */
export function showPassword(password: string | null, masked: boolean, quirks: Quirks) {
  return masked && !quirks.ignoreMasking ? undefined : password;
}

export function showLeak(row: LeakRow | RawRow, detail: Detail, quirks: Quirks): unknown {
  return row.data_type === 'raw' ? row.value : leakFields(row, detail, quirks);
}

function leakFields(row: LeakRow, { masked, systemInfo }: Detail, quirks: Quirks) {
  const shown: Record<string, unknown> = {
    data_type: row.data_type,
    url: showUrl(row.url, quirks),
    username: row.username,
    password: showPassword(row.password, masked, quirks),
    log_date: row.log_date,
  };
  if (row.data_type === 'combolist') return shown;
  shown[quirks.legacyFieldNames ? 'system_id' : 'log_id'] = row.log_id;
  if (systemInfo) {
    shown.hostname = row.hostname;
    shown.ip = row.ip;
    shown.malware_path = row.malware_path;
    shown.anti_virus = row.anti_virus;
  }
  return shown;
}

/** The same site, with the scheme and the last slash added or taken away, and the host in capitals. */
function respellUrl(url: string): string {
  const [, scheme, host = '', path = ''] = /^(https?:\/\/)?([\w.-]+(?::\d+)?)(\/.*)?$/.exec(url) ?? [];
  if (host === '') return url;
  return `${scheme ? '' : 'https://'}${host.toUpperCase()}${path.endsWith('/') ? path.slice(0, -1) : `${path}/`}`;
}

export function showLastLeak(
  row: LeakRow | RawRow,
  { masked, isCorporate, indexedAt }: { masked: boolean; isCorporate: boolean; indexedAt: number },
  quirks: Quirks,
): unknown {
  if (row.data_type === 'raw') return row.value;
  const shown = { ...row };
  if (quirks.windowDateIsIndexDate) shown.log_date = utcDay(indexedAt + quirks.indexDateZone * HOUR);
  if (quirks.windowSpellsDifferently) {
    shown.url = respellUrl(shown.url);
    shown.log_date = reformatDate(shown.log_date, 0);
  }
  const fields = leakFields(shown, { masked, systemInfo: true }, quirks);
  return { ...fields, breach_type: isCorporate ? 'corporate' : 'consumer' };
}

export function showLookalike(row: LookalikeRow, quirks: Quirks): unknown {
  if (!quirks.variedShapes) return row;
  const asArray = (list: string | string[] | null) => (typeof list === 'string' ? list.split(',') : list);
  return {
    ...row,
    detected_domain_ip: asArray(row.detected_domain_ip),
    detected_domain_ns: asArray(row.detected_domain_ns),
    whois_json: typeof row.whois_json === 'string' ? JSON.parse(row.whois_json) : row.whois_json,
  };
}

export function showPost(row: PostRow, quirks: Quirks): unknown {
  if (!quirks.variedShapes) return row;
  const screenshots = row.screenshots_json;
  return {
    ...row,
    // A description that was set on purpose stays: it may be the only place that names the domain.
    description: row.description === STOCK_DESCRIPTION ? undefined : row.description,
    victim_site: showUrl(row.victim_site, quirks),
    screenshots_json: Array.isArray(screenshots) ? screenshots.map((url) => ({ url })) : screenshots,
  };
}

function reformatDate(date: string, turn: number): string {
  const time = timeOf(date);
  if (time === 0) return date;
  return [dateTime, isoSeconds, utcDay][turn % 3]?.(time) ?? date;
}

/** A reply as JSON text, with the quirks that touch every field, number or date. */
export function serialize(body: unknown, quirks: Quirks): string {
  const { renamedField: field } = quirks;
  const json = stringify(body, quirks);
  return field === null ? json : json.replaceAll(`"${field}":`, `"renamed_${field}":`);
}

function stringify(body: unknown, quirks: Quirks): string {
  if (!quirks.numbersAsStrings && !quirks.mixedDateFormats && !quirks.blankField) return JSON.stringify(body);
  let dates = 0;
  return JSON.stringify(body, (field, value: unknown) => {
    if (field === quirks.blankField?.name) return quirks.blankField.value;
    if (quirks.numbersAsStrings && typeof value === 'number') return String(value);
    const isDate = quirks.mixedDateFormats && typeof value === 'string' && DATE_FIELDS.has(field);
    return isDate ? reformatDate(value, dates++) : value;
  });
}
