import { html } from 'hono/html';
import { moment } from '../../base/text/dates.ts';
import { facts } from '../../base/text/phrases.ts';
import { count, number } from '../../base/text/wording.ts';
import { DAY, HOUR } from '../../base/time.ts';
import type { SourceName } from '../../findings/finding.ts';
import type { Balance } from '../../vendor/quotas/credits.ts';
import { SETTING_NAMES, sourceOf } from '../../vendor/sources/registry.ts';
import type { Overview } from '../page-data/overview.ts';
import type { Markup } from './layout.ts';
import { factList, panel } from './parts.ts';

export function sourceLabels(sources: SourceName[]): string {
  return sources.map((source) => sourceOf(source).label).join(', ');
}

export function operationsPanel(
  { status, coverage, credits, switchedOff, isScoped }: Overview,
  now: number,
): Markup {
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
    html`${credits.map((balance) => meter(balance, now))}${factList(rest)}${stored}`,
  );
}

function meter(balance: Balance, now: number): Markup {
  const { quota, remaining, size, dayLeft } = balance;
  return html`<label class="credit">
    <span>Credits left, ${quota}</span><span>${number(remaining)} <span class="soft">of ${number(size)}</span></span>
    <meter value="${remaining}" max="${size}"></meter>
    <span class="pace">${paceOf(balance)}<br>Reset expected by ${moment(now + dayLeft * DAY, 'UTC')} UTC.</span></label>`;
}

/** From what has gone since the last reset, to whoever uses the key. */
function paceOf({ size, remaining, spendable, dayLeft }: Balance): string {
  if (spendable < 1) return 'Polls wait for the reset.';
  if ((1 - dayLeft) * DAY < HOUR) return 'Too early to tell the pace.';
  const perDay = (size - remaining) / (1 - dayLeft);
  const outlook = perDay * dayLeft <= spendable ? 'which lasts' : 'so polls will slow down';
  return `About ${number(Math.round(perDay))} a day, ${outlook}.`;
}
