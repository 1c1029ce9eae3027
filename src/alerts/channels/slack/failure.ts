import { z } from 'zod';
import { HOUR, SECOND } from '../../../base/time.ts';
import type { Failed, Outcome } from '../channel.ts';
import { unreachable } from '../post.ts';

/** A call to Slack's API that did not work. */
export class SlackFailure extends Error {
  readonly outcome: Failed;
  /** Slack's own word for it, if it gave one. */
  readonly code: string | undefined;

  constructor(outcome: Failed, code?: string) {
    super(outcome.reason);
    this.outcome = outcome;
    this.code = code;
  }
}

const INVITE = 'invite the app to the channel, with /invite @leakbell';
const BAD_TOKEN = "the token is not valid; copy it again from the app's settings";

const ADVICE: Record<string, string> = {
  not_in_channel: INVITE,
  channel_not_found: `check the channel's id, and ${INVITE}`,
  is_archived: 'the channel is archived; unarchive it, or name another',
  invalid_auth: BAD_TOKEN,
  token_revoked: BAD_TOKEN,
  token_expired: BAD_TOKEN,
  account_inactive: 'the app was removed from the workspace; install it again, and use its new token',
};

const THROTTLED = ['ratelimited', 'rate_limited'];
/** After these, the call may have taken effect. */
const FAILING = [
  'fatal_error',
  'internal_error',
  'service_unavailable',
  'request_timeout',
  'team_added_to_org',
];

const refusal = z.object({
  data: z.object({
    // The library gives a body that is no JSON as the error.
    error: z.string().regex(/^\w{1,80}$/),
    needed: z.string().optional(),
    response_metadata: z.object({ retryAfter: z.number().optional() }),
  }),
});

export function missingScopes(scopes: string): string {
  return `the token lacks the scope ${scopes}; add that in the app's settings, and install the app again`;
}

/** For whatever Slack's libraries throw. */
export function asSlackFailure(error: unknown): SlackFailure {
  if (error instanceof SlackFailure) return error;
  if (error instanceof Error && 'original' in error)
    return error.original instanceof SlackFailure
      ? error.original
      : new SlackFailure(unreachable(error.original));
  const { data } = refusal.safeParse(error).data ?? {};
  if (!data)
    return new SlackFailure({
      result: 'retry',
      reason: "the reply was not Slack's; check apiUrl, and that no proxy or firewall asks for a login",
    });

  const {
    error: code,
    needed = 'that this needs',
    response_metadata: { retryAfter = 0 },
  } = data;
  const because = (advice: string) => `${advice} (Slack said ${code})`;
  if (FAILING.includes(code))
    return new SlackFailure({ result: 'retry', reason: because('Slack is failing') }, code);
  if (THROTTLED.includes(code)) {
    const retryAfterMs = Math.min(retryAfter * SECOND, HOUR);
    return new SlackFailure(
      { result: 'retry', reason: because('there were too many requests'), retryAfterMs, isUnsent: true },
      code,
    );
  }
  const advice =
    code === 'missing_scope' ? missingScopes(needed) : (ADVICE[code] ?? 'the request was refused');
  return new SlackFailure({ result: 'refused', reason: because(advice), isUnsent: true }, code);
}

/** `delivered`, unless a call to Slack fails. */
export async function outcomeOfCalls(calls: () => Promise<unknown>): Promise<Outcome> {
  try {
    await calls();
    return { result: 'delivered' };
  } catch (error) {
    if (error instanceof SlackFailure) return error.outcome;
    throw error;
  }
}
