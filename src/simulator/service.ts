import { SECOND } from '../base/time.ts';
import { charge, counterOf, requireCredit } from './billing.ts';
import { recordCall } from './operations/audit.ts';
import type { Operation, Vendor } from './operations/operation.ts';
import { ROUTES, SANDBOX_ROUTES } from './operations/routes.ts';
import type { Body } from './parameters.ts';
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
