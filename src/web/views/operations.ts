import { html } from 'hono/html';
import { moment } from '../../base/text/dates.ts';
import { facts } from '../../base/text/phrases.ts';
import { count, number } from '../../base/text/wording.ts';
import { DAY, HOUR } from '../../base/time.ts';
import type { SourceName } from '../../findings/finding.ts';
import { blindSince } from '../../health/problem.ts';
import { type Balance, quotaName } from '../../vendor/quotas/credits.ts';
import { SETTING_NAMES, sourceOf } from '../../vendor/sources/registry.ts';
import type { Overview } from '../page-data/overview.ts';
import type { Markup } from './layout.ts';
import { factList, panel, since } from './parts.ts';

export function sourceLabels(sources: SourceName[]): string {
  return sources.map((source) => sourceOf(source).label).join(', ');
}

export function operationsPanel(overview: Overview, now: number): Markup {
  const { status, coverage, credits, switchedOff, isScoped } = overview;
  const waiting = status.outbox.reduce(
    (sum, backlog) => sum + backlog.findings + backlog.pending + backlog.parked,
    0,
  );
  const off = new Set([...coverage.off, ...switchedOff]);
  const rest = facts({
    Watching: sourceLabels(SETTING_NAMES.filter((source) => !off.has(source))),
    'Switched off': sourceLabels(switchedOff),
    'Not in plan': sourceLabels(coverage.off),
    Credits: !isScoped && credits.length === 0 && 'not known yet',
    Undelivered: !isScoped && (waiting > 0 ? `${number(waiting)}: see "leakbell outbox"` : 'none'),
  });
  const stored = html`<p class="foot"><a href="findings">${count(status.findings.total, 'finding')}</a> stored</p>`;
  return panel(
    'Operations',
    html`${credits.map((balance) => meter(balance, overview, now))}${factList(rest)}${stored}`,
  );
}

function meter(balance: Balance, overview: Overview, now: number): Markup {
  const { remaining, size, dayLeft, ledger } = balance;
  const age = html`Last reported ${since(ledger.observedAt, now)}.`;
  // The quota has reset since, and what others have spent of it is anybody's guess.
  if (now - ledger.observedAt > DAY)
    return html`<p class="credit"><span class="soft">Credits left, ${quotaName(balance)}</span><span>not known</span><span class="pace soft">${age}</span></p>`;
  return html`<label class="credit">
    <span>Credits left, ${quotaName(balance)}</span><span>${number(remaining)} <span class="soft">of ${number(size)}</span></span>
    <meter value="${remaining}" max="${size}"></meter>
    <span class="pace">${paceOf(balance, overview, now)} Reset expected by ${moment(now + dayLeft * DAY, 'UTC')} UTC. ${age}</span></label>`;
}

/** From what has gone since the last reset, to whoever uses the key. It is told only if that time was an ordinary one. */
function paceOf({ size, remaining, spendable, dayLeft }: Balance, overview: Overview, now: number): string {
  const sinceReset = (1 - dayLeft) * DAY;
  if (spendable < 1) return 'Polls wait for the reset.';
  if (blindSince(overview.status.problems) !== null) return 'No forecast while polls fail.';
  if (sinceReset < HOUR) return 'Too early to tell the pace.';
  if (overview.baselineAt >= now - sinceReset) return 'No forecast on a day with a baseline.';
  const perDay = (size - remaining) / (1 - dayLeft);
  const outlook = perDay * dayLeft <= spendable ? 'which lasts' : 'so polls will slow down';
  return `About ${number(Math.round(perDay))} a day, ${outlook}.`;
}
