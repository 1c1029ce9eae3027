import { z } from 'zod';
import { type Channel, isForClient } from '../../alerts/channels/channel.ts';
import {
  addMessage,
  mayHaveArrived,
  replaceMessages,
  undeliveredOfType,
} from '../../alerts/outbox/messages.ts';
import type { DigestTime } from '../../alerts/routing.ts';
import { addDays, wallClock } from '../../base/calendar.ts';
import { DAY, HOUR, isAhead } from '../../base/time.ts';
import { lastEventSeq } from '../../cases/history.ts';
import { withoutLeft } from '../../cases/organisations.ts';
import { defineSlot, field } from '../../db/slot.ts';
import { lastFindingSeq, lastFindingSeqBefore } from '../../findings/seen-set.ts';
import type { PollingContext } from '../../polling/context.ts';
import { EVERYBODY } from '../../targets/actor.ts';
import { beginReports, queueDueReports } from '../report/monthly.ts';
import { composeDigest, type DigestNotice } from './compose.ts';

/** By channel: the local day that its last digest was for, when that was made, and the last finding and event in it. */
const digestSlot = defineSlot(
  'digest',
  z.object({ day: field.text, at: field.amount, throughSeq: field.amount, throughEvent: field.amount }),
);

export function digestChannels({ channels }: PollingContext): { channel: Channel; time: DigestTime }[] {
  return channels.flatMap((channel) => {
    const time = channel.routing.digest;
    return time && channel.audience !== 'pager' ? [{ channel, time }] : [];
  });
}

function placeNow({ db, clock }: PollingContext) {
  return { at: clock.now(), throughSeq: lastFindingSeq(db), throughEvent: lastEventSeq(db) };
}

/** A new channel's first digest covers from now on, and goes out at the next digest time. Its reports begin too. */
export function beginDigests(context: PollingContext): void {
  const now = context.clock.now();
  for (const { channel, time } of digestChannels(context)) {
    const slot = digestSlot(context.db, channel.name);
    if (!slot.get().day) slot.set({ day: digestDay(time, now), ...placeNow(context) });
  }
  beginReports(context);
}

/** Queues one digest for each channel whose time has come, however many were missed, and then the reports. Answers how many digests. */
export async function queueDueDigests(context: PollingContext): Promise<number> {
  let queued = 0;
  for (const { channel, time } of digestChannels(context)) {
    const day = digestDay(time, context.clock.now());
    const isDue = () => {
      const last = digestSlot(context.db, channel.name).get();
      const daysSince = (Date.parse(day) - Date.parse(last.day)) / DAY;
      // A change of time zone can put the last digest's day ahead by two at most, which is no reason to repeat it.
      const wasAhead = daysSince < -2 || (daysSince < 0 && isAhead(last.at, context.clock.now(), HOUR));
      return daysSince > 0 || wasAhead;
    };
    if (!isDue()) continue;
    context.db.write(() => {
      // Asked again under the write lock, since another process may have been quicker.
      if (!isDue()) return;
      queueDigest(context, channel, day);
      queued += 1;
    });
  }
  await queueDueReports(context);
  return queued;
}

/** Queues every configured digest now. The next regular one still goes out, and starts from here. */
export function queueAllDigests(context: PollingContext): void {
  context.db.write(() => {
    for (const { channel, time } of digestChannels(context)) {
      queueDigest(
        context,
        channel,
        digestSlot(context.db, channel.name).get().day || digestDay(time, context.clock.now()),
      );
    }
  });
}

function queueDigest(context: PollingContext, channel: Channel, day: string): void {
  const { db } = context;
  const isForPeople = channel.audience === 'people';
  // For people, a digest also covers the periods of those that were refused, and takes their place.
  const refused = isForPeople
    ? undeliveredOfType(db, channel.name, 'digest').filter((one) => one.refusals > 0 && !mayHaveArrived(one))
    : [];
  const oldest = refused[0]?.notice;
  if (oldest?.type === 'digest') {
    const throughSeq = lastFindingSeqBefore(db, oldest.from);
    digestSlot(db, channel.name).set({ day, at: oldest.from, throughSeq, throughEvent: 0 });
  }
  const digest = previewDigest(context, channel, isForPeople);
  replaceMessages(db, refused, () => addMessage(context, channel.name, digest));
  digestSlot(db, channel.name).set({ day, ...placeNow(context) });
}

/** What a channel's digest would say now. With no channel, or none before it, the last 24 hours. */
export function previewDigest(
  context: PollingContext,
  channel: Channel | undefined,
  isForPeople = true,
): DigestNotice {
  const { db, clock } = context;
  const last = channel && digestSlot(db, channel.name).get();
  const from = last?.day && !isAhead(last.at, clock.now()) ? last.at : clock.now() - DAY;
  const afterSeq = last?.day ? last.throughSeq : lastFindingSeqBefore(db, from);
  const timezone = channel?.routing.digest?.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const period = {
    from,
    afterSeq,
    throughSeq: lastFindingSeq(db),
    afterEvent: last?.throughEvent ?? 0,
  };
  const digest = composeDigest(
    context,
    withoutLeft(context, channel?.routing ?? EVERYBODY),
    timezone,
    isForPeople,
    period,
  );
  return { ...digest, forClient: channel && isForClient(channel) };
}

/**
 * The latest local date whose digest time has come. Comparing dates, not instants, gives one digest
 * a day when the clocks skip that time and when they pass it twice.
 */
function digestDay({ at, timezone }: DigestTime, now: number): string {
  const { day, clock } = wallClock(now, timezone);
  return clock >= at ? day : addDays(day, -1);
}
