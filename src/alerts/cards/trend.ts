import type { Trend } from './model.ts';

/** Each day's height from 0 to `top`. Only a day with nothing is 0, however tall the others are. */
export function trendHeights({ days }: Trend, top: number): number[] {
  const most = Math.max(1, ...days.map((entry) => entry.count));
  return days.map((entry) => Math.ceil((entry.count / most) * top));
}

export function sparkline(trend: Trend): string {
  const bars = trendHeights(trend, 7).map((height) => '▁▂▃▄▅▆▇█'[height]);
  return `${trend.firstDay} ${bars.join('')} ${trend.lastDay}`;
}
