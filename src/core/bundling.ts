import type { Severity } from './finding.ts';
import { MINUTE } from './time.ts';

export const FLOOD_WINDOW = 10 * MINUTE;
const MESSAGES_PER_WINDOW = 10;
const GROUPS_PER_MESSAGE = 5;
/** In a flood, a critical alert waits this long at most for the next summary. */
const CRITICAL_FOLD_GAP = MINUTE;

export interface Bundle<Group> {
  groups: Group[];
  folded: boolean;
}

/**
 * Which waiting groups share a message to people. Groups that are left out keep waiting.
 * @param groups worst first
 * @param recent the alert messages of the last `FLOOD_WINDOW`
 */
export function bundle<Group extends { severity: Severity }>(
  groups: Group[],
  recent: { messages: number; msSinceFold: number },
): Bundle<Group>[] {
  const alone = groups.filter((group) => group.severity === 'critical').map((group) => [group]);
  const others = groups.slice(alone.length);
  const shared = Array.from({ length: Math.ceil(others.length / GROUPS_PER_MESSAGE) }, (_, index) =>
    others.slice(index * GROUPS_PER_MESSAGE, (index + 1) * GROUPS_PER_MESSAGE),
  );
  const wanted = [...alone, ...shared];
  const room = Math.max(0, MESSAGES_PER_WINDOW - recent.messages);
  const bundles = wanted.slice(0, room).map((members) => ({ groups: members, folded: false }));

  const rest = wanted.slice(room).flat();
  const gap = rest[0]?.severity === 'critical' ? CRITICAL_FOLD_GAP : FLOOD_WINDOW;
  if (rest.length > 0 && recent.msSinceFold >= gap) bundles.push({ groups: rest, folded: true });
  return bundles;
}
