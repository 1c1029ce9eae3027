import { planErasure } from '../../src/app/erase.ts';
import { HOUR, MINUTE } from '../../src/base/time.ts';
import { triage } from '../../src/cases/triage.ts';
import { readerOf } from '../../src/config/channels.ts';
import { findingById } from '../../src/findings/search.ts';

import { reportAtOnce } from '../../src/reports/report/compose.ts';
import { renderCsv } from '../../src/reports/report/formats/csv.ts';
import { renderHtml } from '../../src/reports/report/formats/html/page.ts';
import { renderJson } from '../../src/reports/report/formats/json.ts';
import { operator } from '../../src/targets/actor.ts';
import { plant } from '../findings/stored.ts';
import { onlySources, startRig } from '../support/rig.ts';

export const CLIENTS = {
  domains: [],
  organisations: {
    acme: { name: 'Acme Ltd', domains: ['example.com', 'example.org'] },
    globex: { name: 'Globex', domains: ['globex.example'] },
  },
};

/** One source, checked hourly, with a promised delay of two hours. */
export const HOURLY = { ...onlySources(), stealer: { every: '1h', warnAfter: '2h' } };

/** A rig whose baseline is over. With `fast`, it has no `cli`. */
export async function startReportRig(
  settings = {},
  start = '2027-01-05T09:00:00Z',
  { fast = false, vendor = {} } = {},
) {
  const rig = await startRig({ sources: HOURLY, ...settings }, vendor, Date.parse(start), { fast });
  await rig.sweep();
  return withReports(rig);
}

/** As a channel with these `domains` as its scope, or with none. */
export const readerAt = (rig, domains) =>
  readerOf(domains && { domains, tags: [], organisations: [] }, rig.app.config.domains);

export function withReports(rig) {
  const rendered =
    (render) =>
    (words, scope = null) =>
      [...render(reportAtOnce(rig.context, readerAt(rig, scope), { timezone: 'UTC', ...words }))].join('');
  const skipTo = (time) => rig.clock.advance(Date.parse(time) - rig.clock.now());
  let machines = 0;

  return Object.assign(rig, {
    html: rendered(renderHtml),
    csv: rendered(renderCsv),
    json: (words, scope = null) => JSON.parse(rendered(renderJson)(words, scope)),
    /** With no worker running. */
    skipTo,

    /** With the worker running, and then to the millisecond. */
    async runTo(time, tickMs = HOUR / 2) {
      const left = () => Date.parse(time) - 5 * MINUTE - rig.clock.now();
      while (left() > 0) await rig.run(1, Math.min(tickMs, left()));
      skipTo(time);
    },

    /** A critical infection, stored now and with no alert. Answers its case. */
    infect(subject, changes = {}) {
      const details = {
        companyLogin: true,
        password: 'plaintext',
        hostname: `PC-${++machines}`,
        logId: machines,
      };
      const [{ id }] = plant(rig, {
        kind: 'stealer',
        severity: 'critical',
        subject,
        details,
        ...changes,
      });
      return findingById(rig.context.db, id).caseId;
    },

    decide: (caseId, status, actor = 'analyst-1', note?) =>
      triage(rig.context, operator(actor), { targets: [{ caseId }], status, note }),

    /** On the rig's clock, unlike the command. */
    erase: (target) => planErasure(rig.context, target).carryOut(),
  });
}
