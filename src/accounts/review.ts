import { hash } from 'node:crypto';
import { z } from 'zod';
import { groupBy } from '../base/group-by.ts';
import type { CaseContext } from '../cases/context.ts';
import type { Database } from '../db/database.ts';
import { defineSlot, field } from '../db/slot.ts';
import { type Eraser, isErasedAccount } from '../findings/eraser.ts';
import { accountDomainsOf, organisationKeyOf, type WatchedDomain } from '../targets/domain.ts';
import { WORK_APPS } from '../targets/work-apps.ts';
import type { AccountContext } from './context.ts';
import { leaksBetween } from './leaks.ts';
import { learnFromFile } from './learn.ts';
import { followAllDecisions } from './marking.ts';
import { accountNamed, aliasesOf } from './names.ts';
import { peopleFileFor } from './person.ts';
import { upgradeSlot } from './record.ts';
import { accountsAfter } from './table.ts';
import { updateAccounts } from './update.ts';

// Work on many accounts at once, in transactions that no poll or delivery waits long for.

const PER_TRANSACTION = 1000;
const FINDINGS_PER_TRANSACTION = 20_000;
const PAUSE_MS = 10;
const BUILT_IN = hash('sha256', JSON.stringify(WORK_APPS));

/** By organisation: a hash of what its accounts were worked out with, and the last name that a review has reached. */
const reviewsSlot = defineSlot(
  'accounts-reviews',
  field.byKey(z.object({ basis: field.text, afterName: z.string().nullable().catch('') })),
);

/** Works out the accounts of the findings and machines in an upgraded database. No case changes, and nobody is alerted. */
export function buildAccountsAfterUpgrade(context: CaseContext): void {
  const { db, clock } = context;
  const slot = upgradeSlot(db);
  while (slot.get().afterSeq < slot.get().throughSeq) {
    db.write(() => {
      const { afterSeq, throughSeq } = slot.get();
      const at = slot.get().at ?? clock.now();
      const nextSeq = db
        .sql<number | null>('SELECT min(seq) FROM findings WHERE seq > ?')
        .pluck()
        .get(afterSeq);
      const reached = Math.min((nextSeq ?? throughSeq) + FINDINGS_PER_TRANSACTION, throughSeq);
      const onMachines = db.sql<{ organisation: string; username: string }>(
        'SELECT DISTINCT organisation, username FROM machine_logins JOIN cases ON id = case_id',
      );
      updateAccounts(
        context,
        ({ add, refresh }) => {
          add(leaksBetween(context, afterSeq, reached));
          if (reached < throughSeq) return;
          for (const { organisation, username } of onMachines.all())
            refresh(accountNamed(db, organisation, username));
        },
        { movesCases: false, at },
      );
      slot.set({ at, afterSeq: reached, throughSeq });
    });
  }
}

/** Takes in every decision that `followDecisions` has left. It only reads if there is none. */
export async function catchUpAccounts(context: CaseContext): Promise<void> {
  for (const _ of followAllDecisions(context)) await context.clock.sleep(PAUSE_MS, context.signal);
}

/** Begins a review for each organisation whose people file or work applications have changed. Call it before polling. */
export function beginReviews(context: AccountContext): void {
  const { db } = context;
  const before = reviewsSlot(db).get();
  const reviews = firstDomains(context).map((domain) => {
    const organisation = organisationKeyOf(domain);
    const file = peopleFileFor(context.peopleFiles, domain);
    const parts = [BUILT_IN, domain.organisation?.workApps, accountDomainsOf(domain), file?.version()];
    const basis = hash('sha256', JSON.stringify(parts)).slice(0, 16);
    if (before[organisation]?.basis === basis) return [organisation, before[organisation]] as const;
    const hasAccounts = accountsAfter(db, { organisation, name: '' }, 1).length > 0;
    return [organisation, { basis, afterName: hasAccounts ? '' : null }] as const;
  });
  const after = Object.fromEntries(reviews);
  if (JSON.stringify(after) !== JSON.stringify(before)) reviewsSlot(db).set(after);
}

/** A review that has stopped at an erased name begins again. Call it inside `write`. */
export function eraseFromReviews(db: Database, eraser: Eraser): void {
  for (const [organisation, review] of Object.entries(reviewsSlot(db).get()))
    if (review.afterName && isErasedAccount(eraser, review.afterName))
      reviewsSlot(db).update((all) => ({ ...all, [organisation]: { ...review, afterName: '' } }));
}

/** Call it inside `write`. */
export function forgetReview(db: Database, organisation: string): void {
  reviewsSlot(db).update(({ [organisation]: _, ...others }) => others);
}

/** Works out anew every account of the organisations whose people file or work applications have changed. */
export async function reviewAccounts(context: AccountContext): Promise<void> {
  const { db, clock, signal } = context;
  beginReviews(context);
  for (const domain of firstDomains(context)) {
    const organisation = organisationKeyOf(domain);
    while (typeof reviewsSlot(db).get()[organisation]?.afterName === 'string') {
      // A broken file changes no state. Mending it begins another review.
      const { people, error } = peopleFileFor(context.peopleFiles, domain)?.read() ?? {};
      updateAccounts(context, (updater) => {
        const review = reviewsSlot(db).get()[organisation];
        if (typeof review?.afterName !== 'string') return;
        const accounts = accountsAfter(db, { organisation, name: review.afterName }, PER_TRANSACTION);
        for (const account of accounts) {
          const leaks = updater.refresh(account);
          if (!people || error) continue;
          const tagged = leaks.flatMap(({ username }) => (username.includes('+') ? username : []));
          for (const username of new Set([...tagged, ...aliasesOf(db, account), account.name]))
            learnFromFile(
              context,
              updater,
              { organisation, username },
              people,
              !context.directories.has(organisation),
            );
        }
        const afterName = accounts[PER_TRANSACTION - 1]?.name ?? null;
        reviewsSlot(db).update((all) => ({ ...all, [organisation]: { ...review, afterName } }));
      });
      await clock.sleep(PAUSE_MS, signal);
    }
  }
}

/** One for each organisation. */
function firstDomains({ settings }: CaseContext): WatchedDomain[] {
  return [...groupBy(settings.domains.values(), organisationKeyOf).values()].map(([first]) => first);
}
