import { expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../src/base/time.ts';
import { pinDate } from '../support/pinned-date.ts';
import { onlySources } from '../support/rig.ts';
import { fieldIn, plantCases, startSite, TEAM, textOf } from './site.ts';

it("serves the command's report, within the user's scope", async () => {
  const { rig, site } = await startSite(TEAM, {}, Date.parse('2026-01-05T09:00:00Z'));
  plantCases(rig, { severity: 'high' }, { severity: 'high', domain: 'example.org' });
  rig.clock.advance(40 * DAY);
  const viewer = await site.as('acme-it');
  for (const format of ['html', 'json', 'csv']) {
    const { headers, text } = await viewer.get(`/report?org=&month=2026-01&timezone=UTC&format=${format}`);
    const { stdout } = await rig.cli(
      'report',
      '--org',
      'acme',
      '--month',
      '2026-01',
      '--timezone',
      'UTC',
      '--format',
      format,
    );
    // The command runs on another clock, and its file has no links.
    const common = (report) =>
      report.replace(/<nav.*<\/nav>|<a href="cases\/C-1">|<\/a>|As of [^,]+|"(at|asOf)": ?"[^"]+"/g, '');
    expect(common(text)).toBe(common(stdout));
    expect(text.includes('<a href="cases/C-1">')).toBe(format === 'html');
    expect(text).toContain('C-1');
    expect(text).not.toMatch(/\bC-2\b|example(\.|\[\.\])org/);
    expect(headers.get('content-disposition')).toContain(`filename="leakbell-acme-2026-01.${format}"`);
  }
  for (const [query, status, cause] of [
    ['org=other', 404, 'The choices are acme.'],
    ['month=2030-01', 400, 'is in the future'],
    ['since=2026-01-09&until=2026-01-02', 400, 'reversed'],
    ['format=pdf', 400, 'The choices are html, json and csv'],
  ]) {
    const reply = await viewer.get(`/report?${query}`);
    expect([reply.status, textOf(reply.text)]).toEqual([status, expect.stringContaining(cause)]);
  }
  const { text } = await viewer.get('/report?since=2026-01-09&until=2026-01-02');
  expect([fieldIn(text, 'since'), fieldIn(text, 'until')]).toEqual(['2026-01-09', '2026-01-02']);
});

it('status, the overview and the API remember an outage, and say whether it has been caught up', async () => {
  const { rig, site } = await startSite(
    { sources: onlySources('stealer') },
    {},
    pinDate() - 14 * DAY - 2 * HOUR,
  );
  await rig.run(HOUR, 5 * MINUTE);
  rig.clock.advance(14 * DAY);
  await site.signIn();
  expect(await site.text('/')).toMatch(/^ Blind since .* 14d ago/);

  await rig.restart();
  await rig.run(Date.now() - rig.clock.now() - 2 * MINUTE);
  await site.reload({});
  const gap = /Recent gap: 14d from .* no worker ran; caught up since/;
  expect(await site.text('/')).toMatch(new RegExp(`^ Nothing needs action coverage OK ${gap.source}`));
  expect((await rig.cli('status')).stdout).toMatch(new RegExp(`^Healthy\\n\\n${gap.source}`));
  const { recentGaps } = JSON.parse((await rig.cli('status', '--json')).stdout);
  expect(recentGaps).toMatchObject([{ reason: 'no worker ran', caughtUp: true }]);
  expect((await site.api('/status')).json.coverage.recentGaps).toEqual(recentGaps);
});
