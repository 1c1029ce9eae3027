import type { AccountContext } from '../accounts/context.ts';
import type { Channel } from './channels/channel.ts';

export interface AlertContext extends AccountContext {
  channels: Channel[];
}
