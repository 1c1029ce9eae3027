import { followOrganisations, tenuresOf } from '../cases/organisations.ts';
import { lastCaseId } from '../cases/table.ts';
import { removeOthersLogins } from '../polling/machines/others-logins.ts';
import type { Context } from './context.ts';
import { RETENTIONS } from './retention.ts';

/** Has every subject follow an organisation's cases to another key. */
export function moveInSubjects(context: Context): (from: string, to: string) => void {
  return (from, to) => {
    for (const subject of RETENTIONS) subject.afterMove?.(context, from, to);
  };
}

/**
 * A migration cannot see the config, so the first command after it gives the cases their organisations. Later
 * changes are left to the worker, which may still be running on the config from before them.
 */
export function adoptUpgradedCases(context: Context): void {
  const { db, settings } = context;
  const isDue = () => settings.domains.size > 0 && lastCaseId(db) > 0 && tenuresOf(db).length === 0;
  if (!isDue()) return;
  db.write(() => {
    // Asked again under the write lock: another process may have been quicker.
    if (!isDue()) return;
    followOrganisations(context, moveInSubjects(context));
    removeOthersLogins(context);
  });
}
