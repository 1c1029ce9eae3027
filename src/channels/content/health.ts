import { inert } from '../../core/inert-text.ts';
import type { HealthNotice } from '../../core/notice.ts';
import { refang } from '../../core/text-match.ts';
import { MINUTE } from '../../core/time.ts';
import { ago } from '../../core/wording.ts';
import { moment } from './dates.ts';
import type { Content, Tone } from './model.ts';
import { dotted, facts, shown, shownList } from './phrases.ts';

const STATES: Record<HealthNotice['state'], { label: string; tone: Tone }> = {
  started: { label: 'leakbell has a problem', tone: 'high' },
  ongoing: { label: 'leakbell still has a problem', tone: 'high' },
  ended: { label: 'leakbell has recovered', tone: 'good' },
  note: { label: 'Note from leakbell', tone: 'neutral' },
};

// A detail mixes foreign text with config keys and file names. No top-level domain has these endings.
const OWN_NAME = /(?<=(?:^|[\s/"'(])[\w-]+)\[\.\](?:key|url|throttle|db|csv)(?![\p{L}\p{N}[-])/gu;

export function healthContent({ state, problem }: HealthNotice, now: number): Content {
  const { label, tone } = STATES[state];
  const isOver = state === 'ended';
  const title = `${isOver ? 'Ended: ' : ''}${inert(problem.title, 200)}`;
  const age = now - problem.since >= MINUTE ? ` (${ago(problem.since, now)})` : '';
  const since = `${moment(problem.since, 'UTC')} UTC${age}`;
  const details = facts({
    [isOver ? 'Began' : 'Since']: state !== 'note' && since,
    Domains: shownList(problem.domains, 5),
    Cause: shown(problem.detail ?? '', 400).replace(OWN_NAME, refang),
    'What to do': !isOver && inert(problem.advice, 500),
  });
  return {
    subject: dotted(label, title),
    banner: { tone, label, title },
    blocks: [{ type: 'facts', facts: details }],
  };
}
