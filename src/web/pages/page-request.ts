import { setImmediate } from 'node:timers/promises';
import type { Context as Request } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { Refused } from '../../cases/refusal.ts';
import type { SignedIn } from '../auth/sessions.ts';
import { STATUS_OF_REFUSAL } from '../failures.ts';
import type { Memory } from '../memory.ts';
import { baseOf, type Site } from '../site.ts';
import { renderPage, type View } from '../views/layout.ts';
import { draftOf, formOf, type Retry } from './form.ts';
import { type ListName, parseListQuery } from './list-query.ts';
import { once, type Result } from './outcome.ts';

const SIGN_IN_ENDED =
  'Your sign-in had ended, so nothing was changed. What you entered is kept: send it again.';

export type PageRequest = ReturnType<typeof pageRequestOf>;

/** One request for a page, by somebody who has signed in. */
export function pageRequestOf(c: Request<SignedIn>, site: Site, { drafts }: Memory) {
  const { user, session } = c.var;
  const { clock, signal } = site.context;
  const base = baseOf(site);
  const url = new URL(c.req.url);
  const draft = drafts.get(c.req.query('draft'));
  const asked = c.req.path.slice(1) + url.search;
  // These say how a form starts out, and are not passed on with it.
  for (const name of ['draft', 'select']) url.searchParams.delete(name);
  const here = c.req.path.slice(1) + url.search;

  /** The outcome of a form is told once, on the page that follows it, or on every page while its work goes on. */
  function show(view: View, status: ContentfulStatusCode = 200) {
    const { outcome } = session;
    const told = outcome?.result?.message && !outcome.isShown ? { ...outcome } : undefined;
    if (outcome && told) outcome.isShown = !told.result?.later;
    const domains = user.scope ?? [...site.context.settings.domains.keys()];
    return c.html(renderPage({ base, user, here, asked, outcome: told, domains }, view), status);
  }

  return {
    c,
    site,
    context: { ...site.context, pause: () => setImmediate(undefined, { signal }) },
    actor: user,
    now: clock.now(),
    here,
    outcome: session.outcome,
    retry: draft && { ...draft, reason: SIGN_IN_ENDED },
    selectsAll: c.req.query('select') === 'all',
    show,
    /** The list that this page was reached from. */
    listFrom(list: ListName) {
      const from = c.req.query('from');
      return from === undefined ? undefined : parseListQuery(list, from);
    },
    goTo: (path: string) => c.redirect(`${base}/${path}`, 303),

    /** Carries out the form that was sent. If that is refused, `page` is shown again with what was typed. */
    async act(
      work: (form: URLSearchParams) => Promise<Result>,
      page: (retry: Retry) => View | Promise<View>,
    ) {
      const form = await formOf(c.req);
      try {
        const { leadsTo } = await once(session, `${here} ${form}`, clock.now(), () => work(form));
        return c.redirect(`${base}/${leadsTo}`, 303);
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
        return show(await page({ ...draftOf(form), reason: error.message }), STATUS_OF_REFUSAL[error.reason]);
      }
    },
  };
}

/** It is answered with 404, and this title and text. */
export class NotFound extends Error {
  readonly title: string;

  constructor(title: string, text: string) {
    super(text);
    this.title = title;
  }
}
