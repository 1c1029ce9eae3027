import { SECOND } from '../base/time.ts';
import { recordCall } from './operations/audit.ts';
import type { Answer, Billing, Operation, Vendor } from './operations/operation.ts';
import { ROUTES, SANDBOX_ROUTES } from './operations/routes.ts';
import type { Body } from './parameters.ts';
import type { Quirks } from './quirks.ts';
import type { QuotaName, Quotas } from './quotas.ts';
import { forbidden, invalid, Refusal, throttled } from './refusal.ts';
import { createSandbox, SANDBOX_HEADERS } from './sandbox.ts';
import { serialize } from './shapes.ts';

/** Totals since the start. Injected faults and `spend` add to none of them but `requests`. */
export interface Stats {
  requests: number;
  throttled: number;
  /** The caller's mistakes: a wrong path, method, body or parameter. */
  invalid: number;
  quotaRefusals: number;
  spent: Record<QuotaName, number>;
}

export interface ApiRequest {
  path: string;
  isJsonPost: boolean;
  /** Undefined if it was not a JSON object. */
  body: Body | undefined;
}

export interface ApiReply {
  status: number;
  json: string;
  headers: Record<string, string>;
}

/** The vendor without its HTTP: checks the request, key, cool-down, plan and quota in turn, then answers. */
export function createService(vendor: Vendor, quotas: Quotas, stats: Stats, throttleMs: number) {
  const { account, quirks } = vendor;
  const answerInSandbox = createSandbox(vendor);
  let coolDownFrom = -Infinity;
  let waitMs = 0;

  function passThrottle(operation: Operation): void {
    const now = vendor.now();
    const coolDownMs = Math.min(throttleMs, operation.coolDownMs ?? Infinity);
    const isEarly = coolDownMs > 0 && now < coolDownFrom + coolDownMs;
    if (!isEarly || quirks.throttleRestartsCoolDown) coolDownFrom = now;
    waitMs = coolDownFrom + coolDownMs - now;
    if (isEarly) throw throttled(coolDownMs);
  }

  function answer({ path, isJsonPost, body }: ApiRequest): Body {
    const operation = ROUTES.get(path) ?? SANDBOX_ROUTES.get(path);
    if (!operation) throw invalid('Not found.', 404);
    if (operation.isMissing?.(quirks)) throw new Refusal(404, { success: false, error: 'Not found.' });
    if (!isJsonPost) {
      throw invalid('Invalid request method or content type, expected POST with application/json.', 400);
    }
    if (!body) throw operation.malformedJson?.() ?? invalid('Invalid JSON body.', 400);
    if (!body.apikey) throw forbidden(operation.badKey ?? 'API Key is missing.');
    if (body.apikey !== account.key) throw forbidden(operation.badKey ?? 'Invalid API Key.');
    passThrottle(operation);
    const { billing, queryType } = operation;
    if (SANDBOX_ROUTES.has(path)) {
      const answered = answerInSandbox(operation, body);
      return { ...answered.body, ...(billing && counterOf(answered, billing, quotas, quirks)) };
    }

    const outsidePlan = operation.outsidePlan?.(account);
    if (outsidePlan) throw forbidden(outsidePlan);
    if (billing) requireCredit(billing, quotas, quirks);
    const answered = operation.answer(body, vendor);
    vendor.answered += 1;
    recordCall(vendor.calls, { time: vendor.now(), queryType });
    if (!billing) return answered.body;

    for (const quota of charge(answered, billing, quotas, quirks)) stats.spent[quota] += 1;
    return { ...answered.body, ...counterOf(answered, billing, quotas, quirks) };
  }

  function refuse({ status, body, tally }: Refusal): ApiReply {
    if (tally) stats[tally] += 1;
    const { error, ...rest } = body;
    const worded = quirks.errorsInMessage ? { message: error, ...rest } : body;
    const announcesWait = status === 429 && quirks.retryAfterHeader;
    const headers = announcesWait ? { 'retry-after': String(Math.ceil(waitMs / SECOND)) } : undefined;
    return { status, json: JSON.stringify(worded), headers: headers ?? {} };
  }

  function reply(request: ApiRequest): ApiReply {
    try {
      return { status: 200, json: serialize(answer(request), quirks), headers: {} };
    } catch (error) {
      if (error instanceof Refusal) return refuse(error);
      throw error;
    }
  }

  return (request: ApiRequest): ApiReply => {
    const served = reply(request);
    if (request.path.startsWith('/sandbox/')) Object.assign(served.headers, SANDBOX_HEADERS);
    return served;
  };
}

const OUT_OF_QUOTA = {
  daily: { 403: 'Daily limit is reached.', 200: 'Daily API request limit exceeded.' },
  feed: { 403: 'Threat Feed daily limit is reached.', 200: 'Daily Threat Feed API request limit exceeded.' },
};
const OUT_OF_USERNAME_QUOTA =
  'Username API call limit exhausted. Wait until reload or increase your API calls.';

/** A spent quota refuses even a request whose reply would have been free. */
function requireCredit(billing: Billing, quotas: Quotas, quirks: Quirks): void {
  const spent = billing.quotas.find((quota) => quotas.remaining(quota) === 0);
  if (!spent) return;
  const as200 = billing.outOfQuota === 'either' ? quirks.quotaRefusalAs200 : billing.outOfQuota === 200;
  if (spent !== 'username' && !as200) {
    throw new Refusal(403, { error: OUT_OF_QUOTA[spent][403] }, 'quotaRefusals');
  }
  const message = spent === 'username' ? OUT_OF_USERNAME_QUOTA : OUT_OF_QUOTA[spent][200];
  throw new Refusal(200, { success: false, message }, 'quotaRefusals');
}

/** Spends what the answer costs. Returns the quotas that paid. */
function charge(answer: Answer, billing: Billing, quotas: Quotas, quirks: Quirks): QuotaName[] {
  const paid: QuotaName[] = answer.free && !quirks.chargeEmptyReplies ? [] : billing.quotas;
  for (const quota of paid) quotas.spend(quota, 1);
  return paid;
}

/** The field that tells what is left, if the reply has one. */
function counterOf(answer: Answer, billing: Billing, quotas: Quotas, quirks: Quirks) {
  const shown = billing.quotas.at(-1) ?? billing.quotas[0];
  const name = shown === 'username' && quirks.legacyFieldNames ? 'remaining_daily_calls' : billing.counter;
  return answer.free && !quirks.counterInEmptyReplies ? {} : { [name]: quotas.remaining(shown) };
}
