import type { AlertNotice } from '../../core/notice.ts';
import { count } from '../../core/wording.ts';
import { cardOf } from './card.ts';
import type { Block, Content } from './model.ts';
import { cardTitle, dotted } from './phrases.ts';

export function alertContent({ groups, omitted, folded }: AlertNotice, now: number): Content {
  const cards = groups.map((group) => cardOf(group, now));
  const [worst] = cards;
  if (!worst) throw new Error('An alert needs at least one group');

  const list: Block = { type: 'cards', cards, omitted };
  const alerts = cards.length + omitted.groups;
  if (alerts === 1) return { subject: cardTitle(worst), banner: null, blocks: [list] };

  const findings = cards.reduce((sum, card) => sum + card.findings, omitted.findings);
  const why: Block = {
    type: 'text',
    text: 'This channel has had many alerts in a short time, so all that were waiting are folded into this one.',
  };
  return {
    subject: dotted(cardTitle(worst), `plus ${count(alerts - 1, 'more alert')}`),
    banner: {
      tone: worst.tone,
      label: worst.label,
      title: `${count(alerts, 'alert')} with ${count(findings, 'new finding')}`,
    },
    blocks: folded ? [why, list] : [list],
  };
}
