/** What a source makes of a vendor row, before anything says whether it is new or how bad it is. */
export interface SightingOf<Details> {
  id: string;
  domain: string;
  subject: string;
  occurredAt: number | null;
  details: Details;
  /** The vendor's own id of the record, where it has one. It is not stored. */
  vendorId?: string;
  /** The id of a stored finding whose case this one belongs in. It is not stored either. */
  joins?: string;
}

export interface Labelled {
  /** Set for a watched private address. Messages for people say this instead, and name none of its sites. */
  label?: string;
}
