/** The command line is wrong: exit status 2. */
export class UsageError extends Error {}

/** Something failed or was left undone: exit status 1. */
export class CommandFailure extends Error {}
