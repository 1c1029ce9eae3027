import { z } from 'zod';
import type { Block, Content, Tone } from '../alerts/cards/model.ts';
import { type Merging, type Notice, type NoticeType, PRIORITY } from '../alerts/notice.ts';
import type { Route } from '../alerts/routing.ts';
import { moment } from '../base/text/dates.ts';
import { inert, refang, refangOwn } from '../base/text/inert-text.ts';
import { dotted, facts, ownList, shown } from '../base/text/phrases.ts';
import { ago, count } from '../base/text/wording.ts';
import { isoSeconds, MINUTE } from '../base/time.ts';
import { defineSlot, field } from '../db/slot.ts';
import { asHeardBy, eraseFromProblem, type Problem } from './problem.ts';

export interface HealthChange {
  /** `note` is said once and has no end, like a source that is outside the plan. */
  state: 'started' | 'ongoing' | 'ended' | 'note';
  problem: Problem;
}

export interface HealthNotice extends HealthChange {
  type: 'health';
  /** The key of a pager's incident, if that is not the problem's own. */
  incident?: string;
}

/** Health notices that waited together, for people. */
export interface HealthSummaryNotice {
  type: 'health-summary';
  /** The last one of each problem. */
  changes: HealthChange[];
}

declare module '../alerts/notice.ts' {
  interface Notices {
    health: HealthNotice;
    'health-summary': HealthSummaryNotice;
  }
}

const storedProblem = z.object({
  key: z.string(),
  title: field.text,
  detail: z.string().optional(),
  advice: field.text,
  since: field.amount,
  domains: field.listOf(z.string()),
  sources: z.array(z.string()).optional(),
  channel: z.object({ name: z.string(), canBeTold: z.boolean() }).optional(),
});
/** The problems that a channel has been told of, each with its pager incident. The slot with no channel is the log's. */
export const announcedSlot = defineSlot(
  'announced',
  field.byKey(z.object({ problem: storedProblem, at: field.amount, incident: z.string().optional() })),
);

/** People get one message, with only the latest notice of each problem. */
const merging: Merging = {
  topics: (notice) => changesOf(notice).map(({ problem }) => problem.key),
  merge(notices) {
    const changes = [...new Map(notices.flatMap(changesOf).map((one) => [one.problem.key, one])).values()];
    const [first, second] = changes;
    return first && !second ? { type: 'health', ...first } : { type: 'health-summary', changes };
  },
};

/** What a channel may be told of a change, with the scope that it has now. Null if that is nothing. */
export function narrowHealth(notice: HealthNotice, channel: Route): HealthNotice | null {
  // A pager's resolve holds only the incident's key, and without it the incident would stay open.
  if (channel.audience === 'pager' && notice.state === 'ended')
    return { ...notice, problem: { ...notice.problem, domains: [] } };
  const problem = asHeardBy(channel, notice.problem);
  return problem && { ...notice, problem };
}

export const healthNotice: NoticeType<HealthNotice> = {
  priority: () => PRIORITY.health,
  domains: ({ problem }) => problem.domains,
  narrow: narrowHealth,
  content: healthContent,
  json: ({ state, problem: { key, title, detail, advice, since, domains } }) => ({
    state,
    key,
    title,
    detail: detail ?? null,
    advice,
    since: isoSeconds(since),
    domains,
  }),
  pages({ state, problem, incident = problem.key }) {
    if (state === 'note') return null;
    return [
      state === 'ended'
        ? { action: 'resolve', incident }
        : { action: 'trigger', incident, severity: 'high', class: 'health' },
    ];
  },
  // Nobody is woken for a problem that is over, or that has been told of again.
  isOutdated({ state, problem }, { db }, { channel, createdAt, isPage }) {
    const announced = announcedSlot(db, channel).get()[problem.key];
    return isPage && state !== 'ended' && (!announced || announced.at > createdAt);
  },
  merging,
  erase: (notice, { eraser }) => ({ ...notice, problem: eraseFromProblem(eraser, notice.problem) }),
};

export const healthSummaryNotice: NoticeType<HealthSummaryNotice> = {
  priority: () => PRIORITY.health,
  domains: ({ changes }) => changes.flatMap(({ problem }) => problem.domains),
  narrow({ changes }, channel) {
    const heard = changes.flatMap((one) => narrowHealth({ type: 'health', ...one }, channel) ?? []);
    return heard.length > 0 ? merging.merge(heard) : null;
  },
  content: healthSummaryContent,
  merging,
  erase: (notice, { eraser }) => ({
    ...notice,
    changes: notice.changes.map((one) => ({ ...one, problem: eraseFromProblem(eraser, one.problem) })),
  }),
};

const STATES: Record<HealthNotice['state'], { label: string; tone: Tone }> = {
  started: { label: 'leakbell has a problem', tone: 'high' },
  ongoing: { label: 'leakbell still has a problem', tone: 'high' },
  ended: { label: 'leakbell has recovered', tone: 'good' },
  note: { label: 'Note from leakbell', tone: 'neutral' },
};

// Finds config keys and file names, such as `api.key`, that were defanged with the rest of a detail. Their endings
// are no top-level domains, so they are safe to restore.
const OWN_NAME = /(?<=(?:^|[\s/"'(])[\w-]+)\[\.\](?:key|url|throttle|db|csv)(?![\p{L}\p{N}[-])/gu;

// So that a summary fits every channel, however many problems it holds.
const TOLD_IN_FULL = 4;
const NAMED = 20;

function healthContent(notice: HealthNotice, now: number): Content {
  const { label, tone } = STATES[notice.state];
  const title = titleOf(notice);
  return { subject: dotted(label, title), banner: { tone, label, title }, blocks: [detailsOf(notice, now)] };
}

/** What still lasts comes first, and sets the tone. */
function healthSummaryContent({ changes }: HealthSummaryNotice, now: number): Content {
  const inState = (wanted: HealthChange['state']) => changes.filter(({ state }) => state === wanted);
  const lasting = [...inState('started'), ...inState('ongoing')];
  const [ended, notes] = [inState('ended'), inState('note')];
  const ordered = [...lasting, ...ended, ...notes];
  const { label, tone } = STATES[ordered[0]?.state ?? 'note'];
  const title = [
    lasting.length > 0 && count(lasting.length, 'problem'),
    ended.length > 0 &&
      (lasting.length > 0
        ? count(ended.length, 'has ended', 'have ended')
        : count(ended.length, 'problem has ended', 'problems have ended')),
    notes.length > 0 && count(notes.length, 'note'),
  ]
    .filter(Boolean)
    .join(', and ');

  const blocks = ordered
    .slice(0, TOLD_IN_FULL)
    .flatMap((change): Block[] => [{ type: 'heading', text: titleOf(change) }, detailsOf(change, now)]);
  const others = ordered.slice(TOLD_IN_FULL).map(titleOf);
  if (others.length > NAMED) others.splice(NAMED, Infinity, `and ${others.length - NAMED} more`);
  if (others.length > 0)
    blocks.push({ type: 'facts', facts: others.map((value) => ({ label: 'Also', value })) });
  return { subject: dotted(label, title), banner: { tone, label, title }, blocks };
}

function titleOf({ state, problem }: HealthChange): string {
  return `${state === 'ended' ? 'Ended: ' : ''}${inert(problem.title, 200)}`;
}

function detailsOf({ state, problem }: HealthChange, now: number): Block {
  const isOver = state === 'ended';
  const age = now - problem.since >= MINUTE ? ` (${ago(problem.since, now)})` : '';
  const since = `${moment(problem.since, 'UTC')} UTC${age}`;
  const details = facts({
    [isOver ? 'Began' : 'Since']: state !== 'note' && since,
    Domains: ownList(problem.domains, 5),
    Cause: refangOwn(shown(problem.detail ?? '', 400), problem.domains).replace(OWN_NAME, refang),
    'What to do': !isOver && inert(problem.advice, 500),
  });
  return { type: 'facts', facts: details };
}

function changesOf(notice: Notice): HealthChange[] {
  if (notice.type === 'health') return [{ state: notice.state, problem: notice.problem }];
  return notice.type === 'health-summary' ? notice.changes : [];
}
