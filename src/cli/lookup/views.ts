import { defang, inert } from '../../base/text/inert-text.ts';
import { count } from '../../base/text/wording.ts';
import { isoSeconds, utcDay } from '../../base/time.ts';
import type { AuditRow } from '../../vendor/rows/audit.ts';
import type { BreachRow } from '../../vendor/rows/breach.ts';
import type { NewsRow, PostRow, TaxonomyRow } from '../../vendor/rows/feed.ts';
import type { Fields } from '../../vendor/rows/fields.ts';
import type { InfectionRow } from '../../vendor/rows/infection.ts';
import type { LeakRow } from '../../vendor/rows/leak.ts';
import type { LookalikeRow } from '../../vendor/rows/lookalike.ts';
import { excerptOf } from '../../vendor/sources/excerpt.ts';
import { formatTable } from '../table.ts';

const CELL_WIDTH = 80;
const BAR_WIDTH = 40;
const MAX_COLUMNS = 20;

export interface View<Row> {
  table(rows: Row[]): string;
  json(row: Row): unknown;
}

type Cell = string | number | undefined;
type Columns<Row> = Record<string, (row: Row) => Cell>;

const day = (time: number | null) => (time === null ? undefined : utcDay(time));
const iso = (time: number | null) => (time === null ? null : isoSeconds(time));
const cell = (value: Cell) => defang(inert(String(value ?? ''), CELL_WIDTH));
const prose = (text: string | undefined) => excerptOf(text);

/** Leaves out a column that no row fills. */
function tableOf<Row>(columns: Columns<Row>): (rows: Row[]) => string {
  return (rows) => {
    const filled = Object.entries(columns).filter(([, pick]) => rows.some((row) => (pick(row) ?? '') !== ''));
    return formatTable(
      filled.map(([header]) => header),
      rows.map((row) => filled.map(([, pick]) => cell(pick(row)))),
    );
  };
}

export const leakView: View<LeakRow> = {
  table: tableOf({
    date: (row) => day(row.date),
    type: (row) => row.type,
    username: (row) => row.username,
    where: (row) => row.url ?? row.breach,
    infection: (row) => row.logId,
    machine: (row) => row.hostname,
    ip: (row) => row.ip,
  }),
  json: (row) => ({ ...row, date: iso(row.date) }),
};

export const breachView: View<BreachRow> = {
  table: tableOf({
    date: (row) => day(row.date),
    breach: (row) => row.breach,
    email: (row) => row.email,
    'password form': (row) => row.password,
    exposed: (row) => row.dataFields,
  }),
  json: (row) => ({ ...row, date: iso(row.date) }),
};

export const lookalikeView: View<LookalikeRow> = {
  table: tableOf({
    discovered: (row) => day(row.discoveredAt),
    lookalike: (row) => row.domain,
    imitates: (row) => row.watchedDomain,
    addresses: (row) => row.addresses.join(', '),
    registered: (row) => day(row.registeredAt),
    registrar: (row) => row.registrar,
  }),
  json: (row) => ({ ...row, registeredAt: iso(row.registeredAt), discoveredAt: iso(row.discoveredAt) }),
};

export const postView: View<PostRow> = {
  table: tableOf({
    published: (row) => day(row.publishedAt),
    category: (row) => row.category,
    network: (row) => row.network,
    victim: (row) => row.victimDomain ?? row.victimSite ?? row.victimOrganization,
    actors: (row) => row.actors,
    title: (row) => prose(row.title),
  }),
  json: (row) => ({
    ...row,
    title: prose(row.title),
    description: prose(row.description),
    publishedAt: iso(row.publishedAt),
  }),
};

export const newsView: View<NewsRow> = {
  table: tableOf({
    published: (row) => day(row.publishedAt),
    publisher: (row) => row.publisher,
    title: (row) => prose(row.title),
    link: (row) => row.url,
  }),
  json: (row) => ({
    ...row,
    title: prose(row.title),
    summary: prose(row.summary),
    aiSummary: prose(row.aiSummary),
    publishedAt: iso(row.publishedAt),
  }),
};

export const taxonomyView: View<TaxonomyRow> = {
  table: tableOf({ value: (row) => row.value, posts: (row) => row.count }),
  json: (row) => row,
};

export const auditView: View<AuditRow> = {
  table: tableOf({
    time: (row) => iso(row.date) ?? undefined,
    caller: (row) => row.ip,
    method: (row) => row.method,
    call: (row) => row.queryType,
  }),
  json: (row) => ({ ...row, date: iso(row.date) }),
};

const loginTable = tableOf<InfectionRow['logins'][number]>({
  username: (login) => login.username,
  where: (login) => login.url,
});

export const infectionView: View<InfectionRow> = {
  table: (rows) => rows.map(describeInfection).join('\n\n'),
  json: (row) => ({ ...row, device: row.device && { ...row.device, date: iso(row.device.date) } }),
};

function describeInfection({ logId, device, logins }: InfectionRow): string {
  const facts = Object.entries({
    'Infected or listed': day(device?.date ?? null),
    Machine: device?.hostname,
    User: device?.osUser,
    IP: device?.ip,
    Country: device?.country,
    Antivirus: device?.antivirus,
    Malware: device?.malwarePath,
  }).flatMap(([label, value]) => (value ? `  ${label.padEnd(9)}  ${defang(inert(value))}` : []));
  const heading = `Infection ${logId}: ${count(logins.length, 'login')}`;
  return [heading, ...facts, ...(logins.length > 0 ? ['', loginTable(logins)] : [])].join('\n');
}

/** For undocumented shapes: the vendor's field names are the columns. */
export const fieldsView: View<Fields> = {
  table(rows) {
    const names = [...new Set(rows.flatMap(Object.keys))].slice(0, MAX_COLUMNS);
    const shown = (value: unknown) =>
      typeof value === 'string' || value === undefined || value === null
        ? (value ?? '')
        : JSON.stringify(value);
    return formatTable(
      names,
      rows.map((row) => names.map((name) => cell(shown(row[name])))),
    );
  },
  json: (row) => row,
};

export const timelineView: View<Fields> = {
  table(rows) {
    const points = rows.flatMap(({ Year, Month, Count, source }) =>
      typeof Count === 'number'
        ? { month: `${Year}-${String(Month).padStart(2, '0')}`, source: String(source ?? ''), size: Count }
        : [],
    );
    if (points.length < rows.length) return fieldsView.table(rows);
    const highest = points.reduce((most, { size }) => Math.max(most, size), 1);
    return tableOf<(typeof points)[number]>({
      month: (point) => point.month,
      source: (point) => point.source,
      count: (point) => point.size,
      '': (point) => '█'.repeat(Math.ceil((point.size / highest) * BAR_WIDTH)),
    })(points.sort((a, b) => a.month.localeCompare(b.month)));
  },
  json: (row) => row,
};
