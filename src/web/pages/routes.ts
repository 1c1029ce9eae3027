import { type Handler, Hono } from 'hono';
import { Refused } from '../../cases/refusal.ts';
import { ACTIONS } from '../../directories/containment/action.ts';
import { FilterRefused } from '../../findings/filter-words.ts';
import type { SignedIn } from '../auth/sessions.ts';
import type { Memory } from '../memory.ts';
import { overviewOf } from '../page-data/overview.ts';
import type { Site } from '../site.ts';
import { messageView } from '../views/layout.ts';
import { overviewView } from '../views/overview.ts';
import { changeAccount, showAccount, showAccounts } from './accounts.ts';
import { changeCase, showCase, showNextCase } from './case.ts';
import { confirmContainment, showContainment } from './contain.ts';
import { changeFinding, showFinding, showFindings } from './findings.ts';
import { NotFound, type PageRequest, pageRequestOf } from './page-request.ts';
import { changeSelected, showQueue } from './queue.ts';
import { showReport, showReportForm } from './reports.ts';
import { confirmNotices, showNotices } from './tell.ts';
import { undoLast } from './undo.ts';

export function pageRoutes(site: Site, memory: Memory): Hono<SignedIn> {
  const page =
    (answer: (request: PageRequest) => Response | Promise<Response>): Handler<SignedIn> =>
    async (c) => {
      const request = pageRequestOf(c, site, memory);
      try {
        return await answer(request);
      } catch (error) {
        if (error instanceof NotFound) return request.show(messageView(error.title, error.message), 404);
        if (error instanceof FilterRefused || (error instanceof Refused && error.reason === 'invalid'))
          return request.show(messageView('That filter cannot be used', error.message), 400);
        throw error;
      }
    };

  const pages = new Hono<SignedIn>();
  for (const action of ACTIONS) {
    pages.get(
      `/cases/:id/${action}`,
      page((request) => showContainment(request, action)),
    );
    pages.post(
      `/cases/:id/${action}`,
      page((request) => confirmContainment(request, action)),
    );
  }
  return pages
    .get('/', page(showOverview))
    .get('/cases', page(showQueue))
    .post('/cases', page(changeSelected))
    .get('/cases/:id', page(showCase))
    .post('/cases/:id', page(changeCase))
    .get('/cases/:id/next', page(showNextCase))
    .get('/cases/:id/tell', page(showNotices))
    .post('/cases/:id/tell', page(confirmNotices))
    .get('/accounts', page(showAccounts))
    .get('/accounts/:account', page(showAccount))
    .post('/accounts/:account', page(changeAccount))
    .get('/findings', page(showFindings))
    .get('/findings/:id', page(showFinding))
    .post('/findings/:id', page(changeFinding))
    .get('/reports', page(showReportForm))
    .get('/report', page(showReport))
    .post('/undo', page(undoLast))
    .all(
      '*',
      page(({ show }) => show(messageView('No such page', 'Check the address.'), 404)),
    );
}

function showOverview({ context, actor, site, now, show }: PageRequest) {
  return show(overviewView(overviewOf(context, actor, site.monitor.faults.own()), now));
}
