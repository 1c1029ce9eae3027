import type { Actor } from './actor.ts';

/** An actor from the config, with the ways in which they prove who they are. */
export interface User extends Actor {
  token: string | null;
  /** In lower case. The sign-in provider vouches for it. */
  email: string | null;
}
