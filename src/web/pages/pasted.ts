import type { Context } from '../../app/context.ts';
import { refang } from '../../base/text/inert-text.ts';
import { normalise } from '../../base/text/match.ts';
import { withoutSurroundings } from '../../base/text/typed.ts';
import { caseIdOf } from '../../cases/case.ts';
import type { CaseFilter } from '../../cases/filter.ts';
import { casesPage } from '../../cases/queries.ts';
import type { Reading } from '../../db/slices.ts';
import type { Actor } from '../../targets/actor.ts';
import { lineOf } from '../page-data/case-line.ts';
import { caseHeadline } from '../views/rows.ts';

// What people copy from an alert, a ticket or a browser to find a case.

const CASE_IDS = [
  /^(?:(?:re|fwd?):\s*)*\[(C-\d+)\]/i,
  /^\S*\/cases\/(C-\d+)(?:\/\S*)?$/i,
  /(?:^|·\s)(?:(?:case|open):?\s+)?#?(C-\d+)(?:$|\s+[·(<])/i,
];
const TITLES_COMPARED = 100;

/** The id at the start of a ticket's subject, in a case's URL, or as a part of an alert's last line. */
export function caseIdIn(pasted: string): number | null {
  const text = withoutSurroundings(pasted);
  return caseIdOf(CASE_IDS.flatMap((pattern) => pattern.exec(text)?.[1] ?? [])[0] ?? '');
}

/**
 * The cases whose headline or title is in the text. A headline is not stored, so it is made for the newest cases,
 * and for the newest of those that hold the name at the end of the text.
 */
export async function casesTitled(
  context: Context & Reading,
  actor: Actor,
  filter: CaseFilter,
  pasted: string,
): Promise<number[]> {
  const text = plain(pasted);
  const name = text
    .replace(/ and [\d,]+ other.*/, '')
    .split(' ')
    .at(-1);
  const named = await casesPage(context, actor, { ...filter, text: name }, TITLES_COMPARED);
  const newest = await casesPage(context, actor, { ...filter, text: undefined }, TITLES_COMPARED);
  const lines = [...named.items, ...newest.items].flatMap((one) => lineOf(context, actor, one) ?? []);
  const holds = (title: string) => ` ${text} `.includes(` ${plain(title)} `);
  const exact = lines.filter((one) => holds(caseHeadline(one)));
  // A headline changes as its case grows, and a title does not.
  const found = exact.length > 0 ? exact : lines.filter(({ title }) => holds(title));
  return [...new Set(found.map(({ id }) => id))];
}

function plain(text: string): string {
  return normalise(refang(text)).replace(/\s+/g, ' ');
}
