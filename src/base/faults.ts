export const FAULT_CAUSES = ['storage', 'redis', 'bug', 'config', 'restart', 'slack'] as const;

/** A failure of leakbell's own machinery, as opposed to the vendor's or a channel's. */
export interface Fault {
  cause: (typeof FAULT_CAUSES)[number];
  detail: string;
  since: number;
}

/** The faults of this process, by task. Health tells people of them. */
export interface Faults {
  report(task: string, cause: Fault['cause'], message: string): void;
  clear(task: string): void;
  has(task: string): boolean;
  own(): Fault[];
  /** Runs `work` unless it is resting after a failure. It never throws: a failure becomes a fault. */
  guard<Result>(task: string, work: () => Result | Promise<Result>): Promise<Result | 'failing'>;
  /** What `look` finds for a task to do. With a fault it is whether the rest is over, and if `look` throws it is true. */
  isDue<Work>(task: string, look: () => Promise<Work>): Promise<Work | boolean>;
  /** Stores them, for other processes to see. */
  publish(): void;
}
