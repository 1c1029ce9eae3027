import { fit } from '../../cards/fit.ts';
import type { Content } from '../../cards/model.ts';
import { renderText } from '../../cards/text.ts';
import { renderHtml } from './html.ts';

// Gmail clips at about 102 KB. The margin is for the line breaks that the transfer encoding adds.
const MOST_HTML_BYTES = 90_000;

/** Both parts are cut alike, so that they say the same. `html` is a whole page that loads nothing. */
export function renderEmail(content: Content): { subject: string; html: string; text: string } {
  return fit(
    content,
    (fitted) => ({
      subject: fitted.subject,
      html: renderHtml(fitted),
      text: renderText(fitted, { color: false }),
    }),
    ({ html }) => encodedSize(html) <= MOST_HTML_BYTES,
  );
}

/** Quoted-printable spends three bytes on each `=`, and on each byte beyond ASCII. */
function encodedSize(html: string): number {
  return Buffer.byteLength(html) + 2 * Buffer.byteLength(html.replace(/[ -<>-~]+/g, ''));
}
