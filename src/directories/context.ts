import type { AlertContext } from '../alerts/context.ts';
import type { Directory } from './directory.ts';

export interface DirectoryContext extends AlertContext {
  directories: ReadonlyMap<string, Directory>;
  /** Whether a list that may hold more of the organisation's infections is being read. */
  isReadingInfections(organisation: string): boolean;
}
