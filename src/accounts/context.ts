import type { CaseContext } from '../cases/context.ts';
import type { PeopleFile } from './person.ts';

export interface AccountContext extends CaseContext {
  peopleFiles: PeopleFile[];
}
