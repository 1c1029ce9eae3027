import type { CaseSettings } from '../cases/context.ts';
import type { DirectoryContext } from '../directories/context.ts';
import type { VendorSettings } from '../vendor/context.ts';

export type PollingSettings = CaseSettings & VendorSettings;

export interface PollingContext extends DirectoryContext {
  settings: PollingSettings;
}
