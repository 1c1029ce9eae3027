import { countFindings, findingsPage } from '../../cases/findings.ts';
import { Refused } from '../../cases/refusal.ts';
import { triage } from '../../cases/triage.ts';
import { domainsKnownTo, FilterRefused } from '../../findings/filter-words.ts';
import { type Dossier, dossierOf } from '../queries/dossier.ts';
import { findingView } from '../views/finding.ts';
import { findingsView } from '../views/findings.ts';
import { type Retry, statusIn } from './form.ts';
import { filterOfQuery, parseListQuery } from './list-query.ts';
import type { Result } from './outcome.ts';
import { NotFound, type Visit } from './visit.ts';

const PAGE_SIZE = 25;

export async function showFindings({ c, context, actor, now, show }: Visit) {
  const query = parseListQuery('findings', new URL(c.req.url).search);
  if (!/^[1-9]\d{0,14}$/.test(query.before ?? '1'))
    throw new FilterRefused('before must be a whole number, 1 or more.');
  const filter = filterOfQuery(context, actor, query);
  const page = await findingsPage(context, actor, filter, PAGE_SIZE, Number(query.before ?? Infinity));
  return show(
    findingsView(
      page,
      countFindings(context, actor, filter),
      query,
      domainsKnownTo(context.settings, actor),
      now,
    ),
  );
}

export function showFinding(visit: Visit) {
  return visit.show(pageOf(visit, visit.retry));
}

export function changeFinding(visit: Visit) {
  return visit.act(
    (form) => changeStatus(visit, form),
    (retry) => pageOf(visit, retry),
  );
}

async function changeStatus(visit: Visit, form: URLSearchParams): Promise<Result> {
  const { finding } = dossierAt(visit);
  const status = statusIn(form, 'finding');
  if (!status) throw new Refused('invalid', 'Choose a status.');
  const version = form.has('version') ? Number(form.get('version')) : undefined;
  const decision = { targets: [{ finding, version }], status, note: form.get('note') ?? undefined };
  const done = await triage(visit.context, visit.actor, decision);
  return { message: `The finding is now ${status}.`, leadsTo: `findings/${finding.id}`, done };
}

function pageOf(visit: Visit, retry?: Retry) {
  return findingView(dossierAt(visit), visit.actor, visit.now, retry);
}

function dossierAt({ c, context, actor }: Visit): Dossier {
  const dossier = dossierOf(context, actor, c.req.param('id') ?? '');
  if (dossier) return dossier;
  throw new NotFound(
    'No such finding',
    'It may have been erased, or have passed the retention period. A shortened id may also fit several findings.',
  );
}
