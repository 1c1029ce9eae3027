import { inertJson } from '../../base/text/inert-text.ts';
import { isoSeconds, SECOND } from '../../base/time.ts';
import { ocsfCaseChange, ocsfFinding, ocsfOther } from '../../cases/ocsf.ts';
import { publicFinding } from '../../cases/public.ts';
import type { Message } from './channel.ts';
import { confirmation, type ReplyRules } from './post.ts';

const LONGEST_VALUE = 2048;

interface WebhookFormat extends ReplyRules {
  /** @param data the JSON of the message's notice */
  body(message: Message, data: object): string;
}

const ADVICE = {
  401: 'check secret and headers',
  403: 'check secret and headers',
  410: 'the receiver wants no more requests; remove the channel or change its url',
  413: 'let the receiver take larger bodies',
};

const json: WebhookFormat = {
  advice: ADVICE,
  dropsRepeats: true,
  body: ({ notice, createdAt }, data) =>
    serialised({ type: notice.type, timestamp: isoSeconds(createdAt), data }),
};

const ocsf: WebhookFormat = {
  advice: ADVICE,
  dropsRepeats: true,
  body({ id, notice, createdAt }, data) {
    if (notice.type === 'findings')
      return serialised(
        notice.findings.map((one) => ocsfFinding({ status: 'open', ...one, baseline: false })),
      );
    if (notice.type === 'case') return serialised([ocsfCaseChange(id, notice)]);
    return serialised([ocsfOther(id, createdAt, notice.type, data)]);
  },
};

const TOKEN_ADVICE = 'set headers to { authorization: "Splunk TOKEN" }, with a token that is enabled';

/** For Splunk's HTTP Event Collector, which takes several events as objects that follow each other. */
const splunk: WebhookFormat = {
  advice: { ...ADVICE, 401: TOKEN_ADVICE, 403: TOKEN_ADVICE },
  dropsRepeats: true,
  confirm: (reply) =>
    confirmation(
      reply,
      'Splunk did not confirm it; url must end in /services/collector/event',
      /"code"\s*:\s*0\b/,
    ),
  body({ id, notice, createdAt }, data) {
    const line = (type: string, time: number, fields: object) =>
      serialised({
        time: Math.floor(time / SECOND),
        source: 'leakbell',
        sourcetype: `leakbell:${type}`,
        event: { type, ...fields },
      });
    return notice.type === 'findings'
      ? notice.findings.map((one) => line('finding', one.firstSeenAt, publicFinding(one))).join('\n')
      : line(notice.type, createdAt, { id, ...data });
  },
};

export const WEBHOOK_FORMATS = { json, ocsf, splunk };

function serialised(value: object): string {
  return inertJson(clipped(value));
}

/** One outsized value must not get a hundred findings refused by the receiver's limit on size. */
function clipped(value: unknown): unknown {
  if (typeof value === 'string' && value.length > LONGEST_VALUE) {
    return `${value.slice(0, LONGEST_VALUE - 1).replace(/\p{Cs}$/u, '')}…`;
  }
  if (Array.isArray(value)) return value.map(clipped);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, clipped(inner)]));
}
