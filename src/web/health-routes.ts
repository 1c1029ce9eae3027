import { Hono } from 'hono';
import { Registry } from 'prom-client';
import { blockers, takeSnapshot } from './health-snapshot.ts';
import type { Memory } from './memory.ts';
import { createMetrics } from './metrics.ts';
import type { Site } from './site.ts';

/** These need no token, so they name no domain, person or channel. */
export function healthRoutes({ context, monitor }: Site, { polls }: Memory): Hono {
  const metrics = createMetrics(monitor, polls);
  const read = () => takeSnapshot(context, monitor.faults);
  return new Hono()
    .get('/healthz', (c) => c.text('ok\n'))
    .get('/readyz', (c) => {
      const causes = blockers(read());
      return causes.length === 0 ? c.text('ready\n') : c.text(`not ready: ${causes.join(', ')}\n`, 503);
    })
    .get('/metrics', async (c) =>
      c.body(await metrics(read()), 200, { 'Content-Type': Registry.PROMETHEUS_CONTENT_TYPE }),
    );
}
