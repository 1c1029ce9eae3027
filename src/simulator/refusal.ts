import { SECOND } from '../base/time.ts';

export const INVALID_PAGE = 'Invalid page number. Must be a positive integer.';

/** Thrown wherever a request is turned down; the service sends it as the reply. */
export class Refusal extends Error {
  readonly status: number;
  readonly body: Record<string, unknown>;
  /** The statistic that it adds to, if any. */
  readonly tally: 'invalid' | 'throttled' | 'quotaRefusals' | undefined;

  constructor(status: number, body: Record<string, unknown>, tally?: Refusal['tally']) {
    super(`Refused with HTTP ${status}`);
    this.status = status;
    this.body = body;
    this.tally = tally;
  }
}

/** The caller's mistake. The vendor sends most of these with HTTP 200. */
export function invalid(error: string, status = 200): Refusal {
  return new Refusal(status, { success: false, error }, 'invalid');
}

/** A well-formed request that fails with HTTP 200. */
export function declined(error: string, details: Record<string, unknown> = {}): Refusal {
  return new Refusal(200, { success: false, error, ...details });
}

export function forbidden(error: string): Refusal {
  return new Refusal(403, { error });
}

export function restrictedQuery(): Refusal {
  return new Refusal(403, { success: false, error: 'Query not allowed for restricted TLDs.' });
}

export function throttled(coolDownMs: number): Refusal {
  const seconds = Math.max(1, Math.ceil(coolDownMs / SECOND));
  const message = `Please wait ${seconds} ${seconds === 1 ? 'second' : 'seconds'} between requests.`;
  return new Refusal(429, { message }, 'throttled');
}
