import { nameOfFile, type PeopleNotes } from '../accounts/person.ts';
import { count } from '../base/text/wording.ts';
import type { PollingContext } from './context.ts';

/** Reads the people files that have changed, and logs each version's warnings once. */
export function createPeopleRefresh({ peopleFiles, log }: PollingContext): () => void {
  const logged = new WeakSet<PeopleNotes>();
  return () => {
    for (const file of peopleFiles) {
      const { notes } = file.read();
      if (!notes || logged.has(notes)) continue;
      logged.add(notes);
      const { organisation } = file;
      for (const warning of notes.warnings)
        log.warn(organisation ? { organisation } : {}, `People file, ${warning}`);
      if (notes.warningsLeftOut > 0)
        log.warn({}, `The ${nameOfFile(file)} has ${count(notes.warningsLeftOut, 'more warning')}`);
    }
  };
}
