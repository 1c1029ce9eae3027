import { html } from 'hono/html';
import { addMonths, monthAt } from '../../base/calendar.ts';
import { inert } from '../../base/text/inert-text.ts';
import type { ReportWords } from '../../reports/report/compose.ts';
import type { Markup, View } from './layout.ts';
import { panel, refusal } from './parts.ts';

export function reportsView(
  organisations: { key: string; name: string }[],
  timezone: string,
  now: number,
  typed: ReportWords & { reason?: string } = {},
): View {
  const options = organisations.map(
    ({ key, name }) =>
      html`<option value="${key}" ${key === typed.org && 'selected'}>${inert(name)}</option>`,
  );
  const form = (period: Markup) => html`<form class="padded filters" action="report">
    ${organisations.length > 1 && html`<label class="wide">Organisation<select name="org"><option value="">all</option>${options}</select></label>`}
    ${period}
    <button name="format" value="html" class="primary">Show</button>
    <button name="format" value="json">JSON</button><button name="format" value="csv">CSV</button>
  </form>`;
  const month = html`<label class="wide">Month<input type="month" name="month" value="${typed.month ?? addMonths(monthAt(now, timezone), -1)}" required></label>`;
  const days = html`<label class="wide">First day<input type="date" name="since" value="${typed.since}" required></label>
    <label class="wide">Last day<input type="date" name="until" value="${typed.until}"></label>`;
  const body = html`<div class="title"><h1>Reports</h1>
      <p class="soft">What was found, how fast it was answered, and whether leakbell was watching. Days and months are in ${timezone}.</p></div>
    ${refusal(typed.reason)}
    ${panel('A month', form(month))}${panel('Any period', form(days))}`;
  return { title: 'Reports', section: 'reports', body };
}
