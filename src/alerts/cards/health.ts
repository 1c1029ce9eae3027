import { moment } from '../../base/text/dates.ts';
import { inert } from '../../base/text/inert-text.ts';
import { refang } from '../../base/text/match.ts';
import { dotted, facts, shown, shownList } from '../../base/text/phrases.ts';
import { ago, count } from '../../base/text/wording.ts';
import { MINUTE } from '../../base/time.ts';
import type { HealthChange, HealthNotice, HealthSummaryNotice } from '../notice.ts';
import type { Block, Content, Tone } from './model.ts';

const STATES: Record<HealthNotice['state'], { label: string; tone: Tone }> = {
  started: { label: 'leakbell has a problem', tone: 'high' },
  ongoing: { label: 'leakbell still has a problem', tone: 'high' },
  ended: { label: 'leakbell has recovered', tone: 'good' },
  note: { label: 'Note from leakbell', tone: 'neutral' },
};

// A detail mixes foreign text with config keys and file names. No top-level domain has these endings.
const OWN_NAME = /(?<=(?:^|[\s/"'(])[\w-]+)\[\.\](?:key|url|throttle|db|csv)(?![\p{L}\p{N}[-])/gu;

// So that a summary fits every channel, however many problems it holds.
const TOLD_IN_FULL = 4;
const NAMED = 20;

export function healthContent(notice: HealthNotice, now: number): Content {
  const { label, tone } = STATES[notice.state];
  const title = titleOf(notice);
  return { subject: dotted(label, title), banner: { tone, label, title }, blocks: [detailsOf(notice, now)] };
}

/** What still lasts comes first, and sets the tone. */
export function healthSummaryContent({ changes }: HealthSummaryNotice, now: number): Content {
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
    Domains: shownList(problem.domains, 5),
    Cause: shown(problem.detail ?? '', 400).replace(OWN_NAME, refang),
    'What to do': !isOver && inert(problem.advice, 500),
  });
  return { type: 'facts', facts: details };
}
