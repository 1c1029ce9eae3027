import type { DirectoryContext } from '../directories/context.ts';
import type { User } from '../targets/actor.ts';

export interface SlackContext extends DirectoryContext {
  users: User[];
}
