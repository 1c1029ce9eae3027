import type { AccountContext } from '../accounts/context.ts';
import type { ShownCase } from './cards/model.ts';
import type { AppChannel, Channel } from './channels/channel.ts';
import type { Button } from './channels/slack/slack-app.ts';
import type { NoticeTypes } from './notice.ts';

/** Something that is worth knowing, but is no failure. */
export interface Note {
  key: string;
  /** Names no domain, so that any channel may be shown it. */
  title: string;
  /** In the words of the vendor, a server or the system. Treat it as hostile text. */
  detail?: string;
  advice: string;
  domains?: string[];
}

export interface AlertContext extends AccountContext {
  channels: Channel[];
  notices: NoticeTypes;
  /** Says it once, to the log and to the channels that hear of health. It pages nobody. */
  note(note: Note): void;
  /** What can be done to a case from a Slack app's channel. */
  buttonsOf(channel: AppChannel, one: ShownCase): Button[];
}
