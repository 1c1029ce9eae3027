import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
execFileSync('npx', ['tsc'], { stdio: 'inherit' });
chmodSync('dist/src/main.js', 0o755);
