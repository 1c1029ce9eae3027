import { SECOND } from '../base/time.ts';

/** The first SIGTERM or SIGINT lets work under way finish. A second one ends the process, which loses nothing. */
export function stopOnSignal(stop: () => void): void {
  const signals = ['SIGTERM', 'SIGINT'] as const;
  const onSignal = () => {
    stop();
    // Not at once: under npm, one Ctrl-C comes twice, from the terminal and from npm.
    setTimeout(() => {
      for (const signal of signals) process.off(signal, onSignal);
    }, SECOND).unref();
  };
  for (const signal of signals) process.on(signal, onSignal);
}
