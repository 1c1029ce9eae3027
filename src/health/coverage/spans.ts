import type { SourceName } from '../../findings/finding.ts';
import type { Change, GapCause, WatchState } from './state.ts';

/** From `from` up to, but not including, `to`. */
export interface Span {
  from: number;
  to: number;
}

export interface StateSpan extends Span {
  state: WatchState;
  /** When the state began, which may be before the period. */
  since: number;
}

/** One watch's part in a gap. */
export interface GapPart extends Span {
  cause: GapCause;
  source: SourceName;
}

/** A time in which some targets were not watched, for one reason. */
export interface Gap extends Span {
  cause: GapCause;
  sources: SourceName[];
  /** It had not ended by `to`, which is as far as was looked. */
  isOngoing: boolean;
}

/** A gap, and whether what appeared in it has been read since. */
export interface RecentGap extends Gap {
  isCaughtUp: boolean;
}

/** The states that a watch had within a period. Before its first change it has none. */
export function spansOf(changes: Change[], period: Span): StateSpan[] {
  return changes
    .map(({ at, state }, index) => ({
      state,
      since: at,
      from: Math.max(at, period.from),
      to: Math.min(changes[index + 1]?.at ?? Infinity, period.to),
    }))
    .filter(({ from, to, state }) => from < to && state !== 'ended');
}

/** Spans that overlap or touch become one. Oldest first. */
export function joined<Part extends Span>(spans: Part[]): (Span & { parts: Part[] })[] {
  const wholes: (Span & { parts: Part[] })[] = [];
  for (const span of spans.toSorted((a, b) => a.from - b.from)) {
    const last = wholes.at(-1);
    if (last && span.from <= last.to) {
      last.to = Math.max(last.to, span.to);
      last.parts.push(span);
    } else wholes.push({ from: span.from, to: span.to, parts: [span] });
  }
  return wholes;
}

/** One outage is one gap, however many watches it stopped. Oldest first. */
export function gapsOf<Part extends GapPart>(all: Part[], until: number): (Gap & { parts: Part[] })[] {
  return [...new Set(all.map(({ cause }) => cause))]
    .flatMap((cause) =>
      joined(all.filter((part) => part.cause === cause)).map((whole) => ({
        ...whole,
        cause,
        sources: [...new Set(whole.parts.map(({ source }) => source))].sort(),
        isOngoing: whole.to === until,
      })),
    )
    .sort((a, b) => a.from - b.from || a.cause.localeCompare(b.cause));
}

/** What `spans`, which are in order and apart, leave of a period. */
export function outside(spans: Span[], period: Span): Span[] {
  return [period.from, ...spans.map(({ to }) => to)]
    .map((from, index) => ({ from, to: spans[index]?.from ?? period.to }))
    .filter(({ from, to }) => from < to);
}

export function lengthOf(spans: Span[]): number {
  return spans.reduce((sum, { from, to }) => sum + to - from, 0);
}
