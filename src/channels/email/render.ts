import { fit } from '../content/fit.ts';
import type { Content } from '../content/model.ts';
import { renderText } from '../content/text.ts';
import { renderHtml } from './html.ts';

// Gmail clips at about 102 KB, and the transfer encoding adds to what is measured here.
const MOST_HTML_BYTES = 70_000;

/** Both parts are cut alike, so that they say the same. `html` is a whole page that loads nothing. */
export function renderEmail(content: Content): { subject: string; html: string; text: string } {
  return fit(
    content,
    (fitted) => ({
      subject: fitted.subject,
      html: renderHtml(fitted),
      text: renderText(fitted, { color: false }),
    }),
    ({ html }) => Buffer.byteLength(html) <= MOST_HTML_BYTES,
  );
}
