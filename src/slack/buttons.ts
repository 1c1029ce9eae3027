import type { ShownCase } from '../alerts/cards/model.ts';
import type { AppChannel } from '../alerts/channels/channel.ts';
import type { Button } from '../alerts/channels/slack/slack-app.ts';
import { originOf } from '../alerts/threads/posts.ts';
import { getCase } from '../cases/table.ts';
import { actionsOffered } from '../directories/containment/preview.ts';
import { ACTION_LABELS } from '../directories/containment/wording.ts';
import type { Status } from '../findings/finding.ts';
import { mayKnow } from '../targets/actor.ts';
import { usersInSlack } from './access.ts';
import type { SlackContext } from './context.ts';

export const DECISIONS = {
  acknowledge: 'acknowledged',
  resolve: 'resolved',
  dismiss: 'dismissed',
  reopen: 'open',
} as const satisfies Record<string, Status>;

type Decision = keyof typeof DECISIONS;

const OFFERED: Record<Status, Decision[]> = {
  open: ['acknowledge', 'resolve', 'dismiss'],
  acknowledged: ['resolve', 'dismiss'],
  resolved: ['reopen'],
  dismissed: ['reopen'],
};

const LABELS = {
  acknowledge: 'Acknowledge',
  resolve: 'Resolve',
  dismiss: 'Dismiss',
  reopen: 'Reopen',
  note: 'Add a note',
};
const NAMES = ['acknowledge', 'resolve', 'dismiss', 'reopen', 'note', 'contain', 'confirm'] as const;

/** What a button stands for. Messages in Slack keep it for good, so its form is stored data. */
export interface Command {
  origin: string;
  name: (typeof NAMES)[number];
  caseId: number;
  /** The version of the case that was shown. For `confirm`, the preview's tag. */
  tag: string;
}

export function valueOfCommand({ origin, name, caseId, tag }: Command): string {
  return [origin, name, caseId, tag].join(' ');
}

export function readCommand(value: string): Command | undefined {
  const [, origin = '', word, caseId, tag = ''] = /^(\w+) (\w+) (\d{1,15}) (\S+)$/.exec(value) ?? [];
  const name = NAMES.find((one) => one === word);
  return name && { origin, name, caseId: Number(caseId), tag };
}

/** Every reader sees the same buttons. Permission is checked when one is pressed. */
export function buttonsOf(
  context: SlackContext,
  channel: AppChannel,
  { id: caseId, status, version }: ShownCase,
): Button[] {
  const { db } = context;
  const one = getCase(db, caseId);
  const known = usersInSlack(context.users);
  const responder = one && known.find((user) => user.role === 'responder' && mayKnow(user, one.organisation));
  if (!one || (known.length > 0 ? !responder : channel.routing.scope !== null)) return [];

  const origin = originOf(db, channel);
  const button = (name: Command['name'], label: string): Button => ({
    name,
    label,
    value: valueOfCommand({ origin, name, caseId, tag: String(version) }),
    style: name === 'acknowledge' ? 'primary' : undefined,
  });
  const [action] = responder && one.closedAt === null ? actionsOffered(context, responder, caseId) : [];
  return [
    ...[...OFFERED[status], 'note' as const].map((name) => button(name, LABELS[name])),
    ...(action ? [button('contain', `${ACTION_LABELS[action]}…`)] : []),
  ];
}
