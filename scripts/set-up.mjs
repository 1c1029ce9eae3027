// Makes a fresh clone ready to run, or with --tests ready to test. It prints nothing when all is in place.
// The set-up scripts run before anything is installed, so they import nothing but Node's own modules.
import { installDependencies } from './set-up/dependencies.mjs';
import { buildIfStale } from './set-up/dist.mjs';
import { installSamba } from './set-up/samba.mjs';
import { stop } from './set-up/steps.mjs';
import { installTestPrograms } from './set-up/test-programs.mjs';

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  stop(`leakbell needs Node 20.19 or later, and this is ${process.version}.`);
}

if (process.argv.includes('--tests')) installTestPrograms();
if (process.argv.includes('--samba')) installSamba();
installDependencies();
buildIfStale();
