/** Stored rows carry the vendor's field names. */

export interface Credential {
  url: string;
  username: string;
  password: string;
}

export interface CombolistRow extends Credential {
  data_type: 'combolist';
  log_date: string;
}

export interface StealerRow extends Credential {
  data_type: 'stealer';
  log_date: string;
  log_id: number;
  hostname: string | null;
  ip: string | null;
  malware_path: string | null;
  anti_virus: string | null;
}

/** Takes a place in a stream, and is sent as `value`, whatever that is. */
export interface RawRow {
  data_type: 'raw';
  value: unknown;
}

export type LeakRow = StealerRow | CombolistRow;
export type Stream = LeakRow['data_type'];

/** What only the by-ID lookup knows of an infection. */
export interface InfectionDetails {
  /** The device's `username`, renamed because the rows have one too. */
  os_username: string | null;
  country: string | null;
  unlisted: Credential[];
}

export interface BreachAccountRow {
  id: number;
  email: string;
  password: string | null;
  hashed_password: string | null;
  database_name: string;
  breach_date: string | null;
  breach_description: string | null;
  data_fields: string | null;
}

export interface LookalikeRow {
  data_type: 'lookalike';
  original_entry: string;
  detected_domain: string;
  detected_domain_ip: string | string[] | null;
  detected_domain_ns: string | string[] | null;
  whois_json: string | null;
  creation_date_iso: string | null;
  discovered_at: string;
}

export interface PostRow {
  id: number;
  uuid: string;
  published_url: string;
  title: string;
  category: string;
  network: string;
  published_at: string;
  description: string;
  victim_organization: string | null;
  victim_site: string | null;
  victim_domain: string | null;
  victim_industry: string | null;
  victim_country: string | null;
  threat_actor_names_cached: string | null;
  tags_csv: string | null;
  tags_norm_json: string[] | string | null;
  threat_actors_norm_json: string[] | string | null;
  screenshots_json: string[] | string | null;
}

export interface NewsRow {
  id: number;
  source: string;
  title: string;
  summary: string;
  ai_summary: string | null;
  link: string;
  published_at: string;
  tags: string | null;
}
