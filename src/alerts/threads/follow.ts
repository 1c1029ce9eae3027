import { type Case, caseName } from '../../cases/case.ts';
import type { CaseEvent } from '../../cases/event.ts';
import { type Change, changesOfCase } from '../../cases/history.ts';
import { eventToTell } from '../../cases/scoped-note.ts';
import { changeOf } from '../../cases/summary.ts';
import { getCase } from '../../cases/table.ts';
import { severityRank } from '../../findings/finding.ts';
import { type AppChannel, type Channel, hearsTeam, isApp } from '../channels/channel.ts';
import type { AlertContext } from '../context.ts';
import { addMessage, countPending } from '../outbox/messages.ts';
import { takesNews, takesOverdue } from '../routing.ts';
import { casesBehind, getPost, markFollowed, type Post } from './posts.ts';

const CHANGES_PER_REPLY = 10;
/** Other posts stay behind until these are sent, so all that happens to a case in an outage is one edit. */
const MOST_WAITING = 5;

/** Queues edits and replies for some of the posts whose cases have changed. Answers whether there may be more. */
export function followPosts(context: AlertContext, channel: Channel): boolean {
  if (!isApp(channel)) return false;
  const { db } = context;
  const behind = () =>
    casesBehind(db, channel, Math.max(0, MOST_WAITING - countPending(db, channel.name, 'thread')));
  if (behind().length === 0) return false;
  db.write(() => {
    for (const caseId of behind()) {
      const [one, post] = [getCase(db, caseId), getPost(db, channel, caseId)];
      if (one && post) follow(context, channel, one, post);
    }
  });
  return true;
}

function follow(context: AlertContext, channel: AppChannel, one: Case, post: Post): void {
  const { db } = context;
  const { id: caseId, severity } = one;
  const read = changesOfCase(db, caseId, post.event, CHANGES_PER_REPLY);
  const told = read.filter((change) => isForThread(channel, change));
  const changes = told.flatMap(
    (change) =>
      changeOf(context, channel.routing, { ...change, event: asHeard(context, channel, change.event) }) ?? [],
  );
  if (changes.length > 0 || post.version !== one.version) {
    const isWorse = one.closedAt === null && told.some((change) => worsens(change, post));
    addMessage(context, channel.name, { type: 'thread', caseId, changes, isWorse }, caseName(caseId));
  }
  const last = read.at(-1);
  markFollowed(db, channel, caseId, {
    event: last?.event.seq ?? post.event,
    severity: last?.state.severity ?? severity,
    isBehind: read.length === CHANGES_PER_REPLY,
  });
}

function isForThread(channel: AppChannel, { event: { type }, kind, state, news }: Change): boolean {
  const { routing } = channel;
  // New findings and a missed deadline come as alerts, where the channel takes those.
  if (news) return routing.updates && !takesNews(routing, { kind, severity: news });
  if (type === 'overdue' && takesOverdue(routing, { kind, severity: state.severity })) return false;
  // Without their notes, these would say nothing, or only how the team is doing.
  return hearsTeam(channel) || !['noted', 'updated', 'overdue'].includes(type);
}

/** The note of a `contained` event is its outcome, which a client is told too. */
function asHeard(context: AlertContext, channel: AppChannel, event: CaseEvent): CaseEvent {
  const told = eventToTell(context, channel.routing, event);
  return hearsTeam(channel) || event.type === 'contained' ? told : { ...told, note: null };
}

/** A change from before the post was sent does not count, since the post showed it. */
function worsens({ event: { type, at }, state }: Change, { sentAt, severity }: Post): boolean {
  return (
    at >= sentAt &&
    (type === 'overdue' || type === 'reopened' || severityRank(state.severity) > severityRank(severity))
  );
}
