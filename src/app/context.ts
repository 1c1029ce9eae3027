import type { PollingContext } from '../polling/context.ts';

/** What the commands, the pages and the jobs are given. It serves as the context of every subject. */
export type Context = PollingContext;
export type Settings = Context['settings'];
