import { Counter, Gauge, Registry } from 'prom-client';
import type { Monitor } from '../app/monitor.ts';
import { SECOND } from '../base/time.ts';
import { blockers, type HealthSnapshot, type Stored } from './health-snapshot.ts';

/** Samples with the same labels add up. */
type Sample = [value: number, labels?: Record<string, string>];

interface GaugeSpec {
  name: string;
  help: string;
  samples(snapshot: HealthSnapshot): Sample[];
}

/** While the database cannot be read these have no samples, since a zero would pass for good news. */
function whenReadable(samples: (stored: Stored) => Sample[]): GaugeSpec['samples'] {
  return ({ stored }) => (stored ? samples(stored) : []);
}

const age = (since: number, now: number) => Math.max(now - since, 0) / SECOND;

const GAUGES: GaugeSpec[] = [
  {
    name: 'leakbell_ready',
    help: '1 while polls and deliveries work, as /readyz has it.',
    samples: (snapshot) => [[Number(blockers(snapshot).length === 0)]],
  },
  {
    name: 'leakbell_problems',
    help: 'Health problems that last now.',
    samples: ({ problems }) => problems.map(({ cause, blocking }) => [1, { cause, blocking: `${blocking}` }]),
  },
  {
    name: 'leakbell_last_success_age_seconds',
    help: 'Time since the last successful poll, for the domain that has gone longest without one.',
    samples: whenReadable(({ sources, now }) =>
      sources
        .filter(({ isOff }) => !isOff)
        .map(({ source, blindSince }) => [age(blindSince, now), { source }]),
    ),
  },
  {
    name: 'leakbell_credits_remaining',
    help: 'Credits left until the quota resets.',
    samples: whenReadable(({ credits }) =>
      credits.map(({ remaining, size, ...labels }) => [remaining, labels]),
    ),
  },
  {
    name: 'leakbell_credits_limit',
    help: 'Credits that the quota gives a day.',
    samples: whenReadable(({ credits }) => credits.map(({ remaining, size, ...labels }) => [size, labels])),
  },
  {
    name: 'leakbell_findings',
    help: 'Stored findings, with those of baselines.',
    samples: whenReadable(({ tallies }) => tallies.map(({ count, ...labels }) => [count, labels])),
  },
  {
    name: 'leakbell_findings_needing_action',
    help: 'Open critical and high findings, without those of baselines.',
    samples: whenReadable(({ findings }) => [[findings.needingAction]]),
  },
  {
    name: 'leakbell_cases',
    help: 'Stored cases, history included.',
    samples: whenReadable(({ caseTotals }) =>
      caseTotals.map(({ count, kind, severity, status }) => [count, { kind, severity, status }]),
    ),
  },
  {
    name: 'leakbell_accounts_exposed',
    help: 'Accounts whose leaked password may still work, history included.',
    samples: whenReadable(({ work }) =>
      Object.entries(work.exposed.bySeverity).map(([severity, count]) => [count, { severity }]),
    ),
  },
  {
    name: 'leakbell_outbox_depth',
    help: 'Findings not yet sealed into a message, and messages that are pending or parked.',
    samples: whenReadable(({ outbox }) => {
      const total = (field: 'findings' | 'pending' | 'parked') =>
        outbox.reduce((sum, backlog) => sum + backlog[field], 0);
      return [
        [total('findings'), { state: 'unsealed' }],
        [total('pending'), { state: 'pending' }],
        [total('parked'), { state: 'parked' }],
      ];
    }),
  },
  {
    name: 'leakbell_outbox_oldest_age_seconds',
    help: 'How long the oldest unsealed finding or pending message has waited.',
    samples: whenReadable(({ outbox, now }) => [
      [age(Math.min(now, ...outbox.map(({ waitingSince }) => waitingSince ?? now)), now)],
    ]),
  },
];

export function createPollCounter(): Counter {
  return new Counter({
    name: 'leakbell_polls_total',
    help: 'Polls by this process. Each page of a long read counts as one.',
    labelNames: ['source', 'outcome'],
    registers: [],
  });
}

/** Starts counting polls. The result writes a snapshot in Prometheus's text format. */
export function createMetrics(
  { onPoll }: Monitor,
  polls: Counter,
): (snapshot: HealthSnapshot) => Promise<string> {
  onPoll((source, outcome) => polls.inc({ source, outcome }));

  return (snapshot) => {
    // A registry for each scrape, so that no series outlives its cause.
    const registry = new Registry();
    registry.registerMetric(polls);
    for (const { name, help, samples } of GAUGES) {
      const values = samples(snapshot);
      const labelNames = Object.keys(values[0]?.[1] ?? {});
      const gauge = new Gauge({ name, help, labelNames, registers: [registry] });
      // A gauge without labels is born with a zero.
      if (labelNames.length === 0) gauge.remove({});
      for (const [value, labels = {}] of values) gauge.inc(labels, value);
    }
    return registry.metrics();
  };
}
