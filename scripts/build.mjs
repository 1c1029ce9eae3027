import { build, canBuild } from './set-up/dist.mjs';
import { stop } from './set-up/steps.mjs';

if (canBuild()) build();
else if (process.env.npm_config_global === 'true') {
  // npm passes --global on to its install in the temporary clone, which then gets no compiler.
  stop('npm cannot build during a global install. Run "npm pack GIT_URL", and install the tarball.');
} else stop('The build needs TypeScript. Run: npm ci --include=dev');
