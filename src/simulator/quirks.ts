/** One switch for each way that the vendor's documents can be read. All are off by default. */
export interface Quirks {
  chargeEmptyReplies: boolean;
  counterInEmptyReplies: boolean;
  /** Passwords arrive despite `mask_password`. */
  ignoreMasking: boolean;
  /** Cuts `limit` without notice. Trial keys have 20. */
  limitCap: number | null;
  /** `limitCap` cuts the page, but the offset uses the limit that was asked for. */
  offsetFromRequestedLimit: boolean;
  /** With `type: all`, stealer and combolist rows are paged separately. */
  limitPerType: boolean;
  /** What a page past the end gives. The error comes with HTTP 200. */
  pastEnd: 'empty' | 'last-page' | 'error';
  /** A higher page counts as past the end. */
  pageCap: number | null;
  /** No row past this one is served. */
  rowCap: number | null;
  /** Every list is empty, the feed and lookalikes too. */
  alwaysEmpty: boolean;
  /** A field that every reply calls `renamed_` and its name. */
  renamedField: string | null;
  /** A field that every reply has this in place of a value for. */
  blankField: { name: string; value: null | '' } | null;
  /** Every search of the feed finds nothing. */
  emptySearches: boolean;
  /** Every second request goes to a replica, which lacks the leaks that were added in the last so many ms. */
  replicaLagMs: number;
  /** `page` is ignored. */
  samePageForever: boolean;
  /** The order of equal dates depends on `limit` and `page`. */
  unstableTies: boolean;
  /** The order of equal dates depends on the time of the request. */
  tiesReshuffle: boolean;
  /** Applies to breaches, lookalikes and the feed: the others are documented one way only. */
  quotaRefusalAs200: boolean;
  throttleRestartsCoolDown: boolean;
  retryAfterHeader: boolean;
  numbersAsStrings: boolean;
  /** `system_id` for `log_id`, and the username counter as `remaining_daily_calls`. */
  legacyFieldNames: boolean;
  /** Three date formats take turns within a reply. The UTC day is kept. */
  mixedDateFormats: boolean;
  /** Arrays and objects in a lookalike's fields, URLs without a scheme, and `[]` for an empty batch. */
  variedShapes: boolean;
  gzip: boolean;
  /** Refusals carry `message` in place of `error`. */
  errorsInMessage: boolean;
  /** A one-word search that equals a victim domain or a news title returns only those rows. */
  exactMatchSearch: boolean;
  /** The username lookup also returns breach accounts, as `data_type: database`. */
  breachRowsByUsername: boolean;
  /** `a@eu.example.com` is not listed under `example.com`. */
  subdomainMailUnlisted: boolean;
  /** A subdomain as the query stands for its registrable domain, where it would match nothing. */
  widenSubdomainQuery: boolean;
  /** `refused` is a 403, and `missing` a 404. */
  lastLeaks: 'served' | 'refused' | 'missing' | 'always-empty';
  /** The window opens at midnight in the zone that is this many hours east of UTC. */
  windowInWholeDays: number | null;
  /** `sortBy` is ignored, so an old-dated row is never in the window. */
  windowByLogDate: boolean;
  /** Last leaks writes `url` and `log_date` otherwise than corporate leaks. */
  windowSpellsDifferently: boolean;
  /** Last leaks gives the day of indexing as `log_date`. */
  windowDateIsIndexDate: boolean;
  /** That day is the one in the zone this many hours east of UTC. */
  indexDateZone: number;
  /** `breach_type: corporate` leaves out staff logins at the company's own sites. */
  ownSiteIsConsumer: boolean;
}

export const NO_QUIRKS: Readonly<Quirks> = {
  chargeEmptyReplies: false,
  counterInEmptyReplies: false,
  ignoreMasking: false,
  limitCap: null,
  offsetFromRequestedLimit: false,
  limitPerType: false,
  pastEnd: 'empty',
  pageCap: null,
  rowCap: null,
  alwaysEmpty: false,
  renamedField: null,
  blankField: null,
  emptySearches: false,
  replicaLagMs: 0,
  samePageForever: false,
  unstableTies: false,
  tiesReshuffle: false,
  quotaRefusalAs200: false,
  throttleRestartsCoolDown: false,
  retryAfterHeader: false,
  numbersAsStrings: false,
  legacyFieldNames: false,
  mixedDateFormats: false,
  variedShapes: false,
  gzip: false,
  errorsInMessage: false,
  exactMatchSearch: false,
  breachRowsByUsername: false,
  subdomainMailUnlisted: false,
  widenSubdomainQuery: false,
  lastLeaks: 'served',
  windowInWholeDays: null,
  windowByLogDate: false,
  windowSpellsDifferently: false,
  windowDateIsIndexDate: false,
  indexDateZone: 0,
  ownSiteIsConsumer: false,
};
