import { build } from './set-up/dist.mjs';

build();
