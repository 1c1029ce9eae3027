import { contradictionIn, type Marking, markAccounts } from '../../accounts/marking.ts';
import { narrowedTo, searchOf } from '../../accounts/search.ts';
import { leftPhrase, namePhrase } from '../../accounts/wording.ts';
import type { Context } from '../../app/context.ts';
import { groupBy } from '../../base/group-by.ts';
import { dotted } from '../../base/text/phrases.ts';
import { caseName } from '../../cases/case.ts';
import { caseOf } from '../../cases/queries.ts';
import type { Actor } from '../../targets/actor.ts';
import { accountNamed, caseNamed } from '../named.ts';

/**
 * Marks accounts in each of the cases, or with no id in every case, in one transaction. Answers the lines to print.
 * @param org which organisations are meant, where several have an account of that name
 */
export function triageAccounts(
  context: Context,
  actor: Actor,
  ids: string[],
  org: string[] | undefined,
  { names, status, note }: Omit<Marking, 'caseId'>,
): string[] {
  const { organisations } = searchOf(context, actor, { org });
  const caseIds = [...new Set(ids.map((id) => caseNamed(context, actor, id).id))];
  const results = context.db.write(() =>
    (caseIds.length > 0 ? caseIds : [undefined]).flatMap((caseId) => {
      const meant = names.map((name) => accountNamed(context, actor, name, { organisations, caseId }));
      return [...groupBy(meant, ({ organisation }) => organisation)].map(([organisation, own]) => {
        const marking = { names: own.map(({ name }) => name), caseId, status, note };
        return { caseId, ...markAccounts(context, narrowedTo(actor, [organisation]), marking) };
      });
    }),
  );
  return results.flatMap(({ caseId, accounts, triaged }) => {
    const where = caseId === undefined ? '' : ` in ${caseName(caseId)}`;
    const warning = status === 'resolved' && contradictionIn(accounts);
    return [
      ...accounts.map((account) => `${namePhrase(account)} is ${account.state}${where}.`),
      ...triaged.flatMap(({ after }) => {
        const one = caseOf(context, actor, after.id);
        return one ? `${caseName(one.id)}: ${dotted(one.status, leftPhrase(one))}` : [];
      }),
      ...(warning ? [`Warning: ${warning}`] : []),
    ];
  });
}
