import type { SourceName } from '../../core/finding.ts';
import type { Paging } from '../../core/page-read.ts';
import { canProbe } from '../../core/probe.ts';
import type { Stream } from '../../core/stream.ts';
import { SOURCES } from '../../sources/registry.ts';
import type { Context } from '../context.ts';
import { emptyRepliesOf } from './credits.ts';

function servedSlot({ store, settings }: Context, source: SourceName) {
  return store.slot(`served/${settings.keyId}/${SOURCES[source].operation}`, {
    largestPage: 0,
    highestPage: 0,
  });
}

export function pagingOf(context: Context, source: SourceName): Paging {
  const { maxPageSize, operation } = SOURCES[source];
  return {
    maxPageSize,
    emptyReplies: emptyRepliesOf(context, operation),
    ...servedSlot(context, source).get(),
  };
}

export function recordServed(context: Context, source: SourceName, page: number, rows: number): void {
  const slot = servedSlot(context, source);
  const { largestPage, highestPage } = slot.get();
  if (rows === 0 || (rows <= largestPage && page <= highestPage)) return;
  slot.set({ largestPage: Math.max(largestPage, rows), highestPage: Math.max(highestPage, page) });
}

export function mayProbe({ settings }: Context, source: SourceName): boolean {
  return settings.probe && SOURCES[source].reach === 'domain';
}

export function isProbed(context: Context, stream: Stream, paging: Paging): boolean {
  return mayProbe(context, stream.source) && canProbe(stream, paging, context.clock.now());
}
