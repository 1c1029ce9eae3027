import type { CaseContext } from '../cases/context.ts';
import type { PeopleFile } from './person.ts';

export interface AccountContext extends CaseContext {
  peopleFiles: PeopleFile[];
  /** By the key of each organisation that has one. */
  directories: ReadonlyMap<string, unknown>;
}
