import type { Problem } from '../../core/notice.ts';

export interface CurrentProblem extends Problem {
  /** Polls or deliveries are not working, so the heartbeat stops and the worker is not ready. */
  blocking: boolean;
  /** For a problem with a channel. Of the scoped channels, only that one may hear of it. */
  channel?: { name: string; canBeTold: boolean };
}
