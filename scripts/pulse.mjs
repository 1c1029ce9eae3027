// The image loads this into the worker with --import. It touches a file for as long as the event loop turns,
// so the health check needs no HTTP listener. The file is in memory: a full data volume must not cause
// restarts, which would keep the worker from saying that it is full.
import { writeFileSync } from 'node:fs';

const EVERY_MS = 10_000;

function beat() {
  try {
    writeFileSync(process.env.PULSE_FILE, '');
  } catch (error) {
    // The health check will fail, but that is no reason to stop watching.
    console.error(`leakbell: cannot write PULSE_FILE: ${error.message}`);
  }
}

beat();
setInterval(beat, EVERY_MS).unref();
