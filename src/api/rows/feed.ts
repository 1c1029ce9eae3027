import type { RowFormat } from '../page.ts';
import { capturedUrl } from './captured-url.ts';
import { date, fullText, integer, list, text } from './fields.ts';

export interface PostRow {
  uuid: string;
  title: string;
  /** Not clipped, since a mention may be anywhere in it. */
  description?: string;
  url?: string;
  category?: string;
  network?: string;
  publishedAt: number | null;
  victimOrganization?: string;
  /** A host. */
  victimSite?: string;
  /** A host. */
  victimDomain?: string;
  victimIndustry?: string;
  victimCountry?: string;
  actors?: string;
  tags?: string;
}

export interface NewsRow {
  id: string;
  title: string;
  /** Neither summary is clipped. */
  summary?: string;
  aiSummary?: string;
  url?: string;
  publisher?: string;
  publishedAt: number | null;
  tags?: string;
}

export interface TaxonomyRow {
  value: string;
  count?: number;
}

const UNTITLED = '(untitled)';

export const postRows: RowFormat<PostRow> = {
  read(raw) {
    const uuid = text(raw.uuid);
    if (uuid === undefined) return null;
    return {
      uuid,
      title: text(raw.title) ?? UNTITLED,
      description: fullText(raw.description),
      url: capturedUrl(raw.published_url).url,
      category: text(raw.category),
      network: text(raw.network),
      publishedAt: date(raw.published_at),
      victimOrganization: text(raw.victim_organization),
      victimSite: capturedUrl(raw.victim_site).site,
      victimDomain: capturedUrl(raw.victim_domain).site,
      victimIndustry: text(raw.victim_industry),
      victimCountry: text(raw.victim_country),
      actors: text(raw.threat_actor_names_cached) ?? text(list(raw.threat_actors_norm_json).join(', ')),
      tags: text(raw.tags_csv) ?? text(list(raw.tags_norm_json).join(', ')),
    };
  },
  key: (row) => row.uuid,
};

export const newsRows: RowFormat<NewsRow> = {
  read(raw) {
    const id = text(raw.id);
    if (id === undefined) return null;
    return {
      id,
      title: text(raw.title) ?? UNTITLED,
      summary: fullText(raw.summary),
      aiSummary: fullText(raw.ai_summary),
      url: capturedUrl(raw.link).url,
      publisher: text(raw.source),
      publishedAt: date(raw.published_at),
      tags: text(raw.tags),
    };
  },
  key: (row) => row.id,
};

export const taxonomyRows: RowFormat<TaxonomyRow> = {
  read(raw) {
    const value = text(raw.value);
    return value === undefined ? null : { value, count: integer(raw.cnt) };
  },
  key: (row) => row.value,
};
