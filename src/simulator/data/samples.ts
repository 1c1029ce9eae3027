import { isoSeconds, utcDay } from '../../base/time.ts';
import { dateTime } from '../dates.ts';
import type { Random } from './random.ts';
import type { BreachAccountRow, CombolistRow, LookalikeRow, NewsRow, PostRow, StealerRow } from './rows.ts';

/** Part of every stored password and hash, so that one search shows whether any got out. */
export const PLANTED_PASSWORD = 'Planted-Pa55word-7f3a9c';

export const STOCK_DESCRIPTION = 'The group claims to hold internal documents and threatens to publish them.';

/** What a sample row is made from. `serial` is never repeated, which makes the row's identity unique. */
export interface Draw {
  serial: number;
  time: number;
  random: Random;
}

const SERVICES = ['crm', 'payroll', 'travel', 'chat', 'files', 'tickets', 'shop', 'forum'];

/** A third party's login page, on a different host for each `index`. */
export function serviceUrl(index: number): string {
  const round = Math.floor(index / SERVICES.length);
  return `https://${SERVICES[index % SERVICES.length]}${round || ''}.provider.example/login`;
}

/** Adds the planted text to a password that lacks it. A blank one means "none", and stays blank. */
export function plant<Password extends string | null | undefined>(password: Password): Password | string {
  if (!password?.trim() || password.includes(PLANTED_PASSWORD)) return password;
  return `${password}-${PLANTED_PASSWORD}`;
}

export function logIdOf(serial: number): number {
  return 70_000_000 + serial;
}

export function sampleStealer(domain: string, { serial, time, random }: Draw): StealerRow {
  return {
    data_type: 'stealer',
    url: serviceUrl(serial % SERVICES.length),
    username: `user${serial}@${domain}`,
    password: PLANTED_PASSWORD,
    log_date: utcDay(time),
    log_id: logIdOf(serial),
    hostname: `${random.pick(['FIN', 'ENG', 'OPS', 'SALES'])}-LAPTOP-${serial}`,
    ip: `203.0.113.${random.between(1, 254)}`,
    malware_path: random.pick(['C:\\Users\\Public\\setup.exe', 'C:\\Windows\\Temp\\update.exe']),
    anti_virus: random.pick(['Windows Defender', 'Windows Defender', null]),
  };
}

export function sampleCombolist(domain: string, { serial, time }: Draw): CombolistRow {
  return {
    data_type: 'combolist',
    url: serviceUrl(serial % SERVICES.length),
    username: `user${serial}@${domain}`,
    password: PLANTED_PASSWORD,
    log_date: utcDay(time),
  };
}

export function sampleBreachAccount(domain: string, { serial, time }: Draw): BreachAccountRow {
  return {
    id: serial,
    email: `user${serial}@${domain}`,
    password: PLANTED_PASSWORD,
    hashed_password: null,
    database_name: `Example Forum ${serial}`,
    breach_date: utcDay(time),
    breach_description: 'The member database was copied and later shared publicly.',
    data_fields: 'Email addresses, Passwords',
  };
}

export function sampleLookalike(domain: string, { serial, time }: Draw): LookalikeRow {
  return {
    data_type: 'lookalike',
    original_entry: domain,
    detected_domain: `examp1e-${serial}.example`,
    detected_domain_ip: null,
    detected_domain_ns: 'ns1.parking.example,ns2.parking.example',
    whois_json: JSON.stringify({ registrar: 'Example Registrar' }),
    creation_date_iso: isoSeconds(time),
    discovered_at: dateTime(time),
  };
}

export function samplePost(victim: string | null | undefined, { serial, time, random }: Draw): PostRow {
  const domain = victim === undefined ? `victim-${serial}.example` : victim;
  const actor = random.pick(['Sample Locker', 'Specimen Crew']);
  return {
    id: serial,
    uuid: `00000000-0000-4000-8000-${serial.toString(16).padStart(12, '0')}`,
    published_url: `https://leak-site.example/posts/${serial}`,
    title: `${actor} lists Company ${serial}`,
    category: random.pick(['ransomware', 'ransomware', 'data-leak']),
    network: random.pick(['darkweb', 'darkweb', 'telegram']),
    published_at: dateTime(time),
    description: STOCK_DESCRIPTION,
    victim_organization: `Company ${serial}`,
    victim_site: domain && `https://${domain}`,
    victim_domain: domain,
    victim_industry: random.pick(['Manufacturing', 'Healthcare', 'Finance', 'Education']),
    victim_country: random.pick(['US', 'DE', 'GB', 'BR']),
    threat_actor_names_cached: actor,
    tags_csv: 'extortion,documents',
    tags_norm_json: ['extortion', 'documents'],
    threat_actors_norm_json: [actor],
    screenshots_json: [`https://leak-site.example/shots/${serial}.png`],
  };
}

export function sampleNews({ serial, time }: Draw): NewsRow {
  return {
    id: serial,
    source: 'Sample Security News',
    title: `Security bulletin ${serial}`,
    summary: 'Researchers describe a phishing campaign that spreads an infostealer.',
    ai_summary: null,
    link: `https://news.example/articles/${serial}`,
    published_at: dateTime(time),
    tags: 'phishing,infostealer',
  };
}
