import type { z } from 'zod';
import { amendAccounts, closingWarning, contradictionIn, followDecisions } from '../../accounts/marking.ts';
import { caseDetails } from '../../accounts/of-case.ts';
import { inert } from '../../base/text/inert-text.ts';
import { isoSeconds } from '../../base/time.ts';
import { amend } from '../../cases/amend.ts';
import { type CaseSummary, caseIdOf, caseName } from '../../cases/case.ts';
import { publicCaseInFull } from '../../cases/public.ts';
import { caseOf, MOST_FINDINGS_READ } from '../../cases/queries.ts';
import { type Confirmation, contain } from '../../directories/containment/contain.ts';
import { readTag, tagOf } from '../../directories/containment/offer.ts';
import { type Containment, offerOf, previewContainment } from '../../directories/containment/preview.ts';
import { NOT_ENDED } from '../../directories/containment/wording.ts';
import { type Call, type Operation, operation } from './operation.ts';
import { ApiRefusal } from './problem.ts';
import { caseInFull, containment } from './replies.ts';
import { amendment, containmentQuery, containmentRequest, noQuery } from './requests.ts';

/** Those on one case. Each reply's ETag is the case's version, to which a preview's adds what it offers. */
export const CASE_OPERATIONS: Operation[] = [
  operation({
    id: 'getCase',
    method: 'get',
    path: '/cases/{id}',
    summary: 'Get a case, with its accounts and events',
    query: noQuery,
    reply: caseInFull,
    answer: inFull,
  }),
  operation({
    id: 'changeCase',
    method: 'patch',
    path: '/cases/{id}',
    summary:
      "Set a case's status or owner, mark some of its accounts, or add a note. Sending it again changes nothing more.",
    query: noQuery,
    body: amendment,
    reply: caseInFull,
    answer(call, _, body) {
      const warning = change(call, body);
      return { ...inFull(call), ...(warning !== null && { warning }) };
    },
  }),
  operation({
    id: 'previewContainment',
    method: 'get',
    path: '/cases/{id}/containment',
    summary: "Show what would be done to a case's accounts in the directory",
    query: containmentQuery,
    reply: containment,
    async answer(call, { action, account: accounts }) {
      const preview = await previewContainment(
        call.context,
        call.actor,
        { ...refIn(call), accounts },
        action,
      );
      call.c.header('ETag', `"${tagOf(preview.version, offerOf(preview))}"`);
      return publicContainment(preview);
    },
  }),
  operation({
    id: 'containCase',
    method: 'post',
    path: '/cases/{id}/containment',
    summary: "Do what a preview offered, and no more. If-Match is required, with that preview's ETag.",
    query: noQuery,
    body: containmentRequest,
    reply: containment,
    async answer(call, _, { action, accounts }) {
      const ref = { ...refIn(call), accounts };
      // It also keeps a request that is sent again from requiring a second new password.
      if (ref.version === undefined)
        throw new ApiRefusal(428, 'GET this path first, and confirm it with its ETag in If-Match.');
      const outcome = await contain(call.context, call.actor, ref, action);
      call.c.header('ETag', `"${outcome.version}"`);
      return publicContainment(outcome);
    },
  }),
];

/** Answers what the directory contradicts. */
function change(call: Call, { accounts: names, ...body }: z.output<typeof amendment>): string | null {
  const { context, actor } = call;
  const { status } = body;
  const ref = refIn(call);
  if (!names) {
    amend(context, actor, [ref], body);
    followDecisions(context);
    return status === 'resolved' ? closingWarning(context, actor, ref.caseId) : null;
  }
  if (status === undefined || status === 'acknowledged')
    throw new ApiRefusal(400, 'accounts: needs the status resolved, dismissed or open.');
  const accounts = amendAccounts(context, actor, ref, { ...body, status, names });
  return status === 'resolved' ? contradictionIn(accounts) : null;
}

export function caseNamed({ c, context, actor }: Call, name = c.req.param('id') ?? ''): CaseSummary {
  const one = caseOf(context, actor, caseIdOf(name) ?? 0);
  if (one) return one;
  throw new ApiRefusal(404, `There is no case ${inert(name, 40)}.`);
}

/** The case in the path, with the version and the offer that `If-Match` holds. */
function refIn(call: Call): Confirmation {
  const { id: caseId, version } = caseNamed(call);
  const wanted = call.c.req.header('If-Match') ?? '*';
  if (wanted.trim() === '*') return { caseId };
  // A proxy that compresses replies marks their tags as weak.
  const tags = wanted.split(',').map((tag) => readTag(tag.replace(/^\s*(W\/)?"?|"?\s*$/g, '')));
  return { caseId, ...(tags.find((tag) => tag.version === version) ?? { version: 0 }) };
}

function inFull(call: Call): z.input<typeof caseInFull> {
  const one = caseNamed(call);
  const whole = publicCaseInFull(caseDetails(call.context, call.actor, one, MOST_FINDINGS_READ));
  call.c.header('ETag', `"${one.version}"`);
  return one.count > MOST_FINDINGS_READ ? { ...whole, accounts: null } : whole;
}

function publicContainment({ caseId, action, product, accounts }: Containment): z.input<typeof containment> {
  return {
    case: caseName(caseId),
    action,
    directory: product,
    accounts: accounts.map(({ username, signInName, directory, state, reason, doneBefore }) => ({
      username,
      signInName,
      directory,
      state,
      reason,
      doneBefore: doneBefore && { at: isoSeconds(doneBefore.at), actor: doneBefore.actor },
    })),
    limits: NOT_ENDED[action],
  };
}
