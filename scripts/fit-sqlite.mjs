// Run after an install from the lockfile: it puts in the better-sqlite3 that this Node needs.
import { replaceUnfitSqlite } from './set-up/sqlite.mjs';

replaceUnfitSqlite();
