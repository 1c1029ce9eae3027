import { html, raw } from 'hono/html';
import { dotted, type Item } from '../../../base/text/phrases.ts';
import { fit } from '../../cards/fit.ts';
import { paragraphsOf } from '../../cards/lines.ts';
import type { Block, Card, Content, TonedFact } from '../../cards/model.ts';
import { cardTitle, moreItemsPhrase, omittedPhrase, STEPS_LABEL } from '../../cards/phrases.ts';
import { renderText } from '../../cards/text.ts';
import { ACCENTS, attributes, type Look, RULE, STYLE_SHEET } from './theme.ts';

// Tables and inline styles, which is what mail clients agree on. `html` escapes every value.

const FONT = "font-family:-apple-system,BlinkMacSystemFont,'Segoe UI',Roboto,Helvetica,Arial,sans-serif";
const CAPITALS = 'font-size:12px;font-weight:700;letter-spacing:.06em;text-transform:uppercase';
const TABLE = raw('role="presentation" width="100%" cellpadding="0" cellspacing="0"');
const BUTTON =
  'display:inline-block;padding:11px 20px;border-radius:6px;background:#2560d8;color:#ffffff;font-weight:600;text-decoration:none';

/** Such as `C-1234`. */
const SHORT_LABEL = 6;

const look = (colors: Look, css = '') => raw(attributes(colors, css));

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

function renderHtml(content: Content): string {
  const { subject, blocks } = content;
  const [first] = blocks.flatMap((block) => (block.type === 'cards' ? block.cards : []));
  // If one card is the whole message, its headline is the banner.
  const lone = content.banner ? undefined : first;
  const banner = lone ? { tone: lone.tone, label: lone.label, title: lone.headline } : content.banner;
  const page = html`<!doctype html>
    <html lang="en"><head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width,initial-scale=1">
    <meta name="color-scheme" content="light dark">
    <meta name="format-detection" content="telephone=no,date=no,address=no,email=no">
    <title>${subject}</title>
    <style>${raw(STYLE_SHEET)}</style>
    </head><body ${look({ fill: 'page' }, 'margin:0')}>
    <div style="display:none;max-height:0;overflow:hidden">${content.banner && first ? cardTitle(first) : secondLine(content)}</div>
    <table ${TABLE}><tr><td align="center" ${look({ fill: 'page', also: 'outer' }, 'padding:24px 12px')}>
    <table ${TABLE} style="max-width:660px;table-layout:fixed;${raw(FONT)};font-size:14px;line-height:1.5;text-align:left;overflow-wrap:break-word">
    ${banner && bannerRow(banner)}
    <tr><td ${look({ text: 'ink', fill: 'sheet', also: 'sheet' }, 'padding:8px 28px 26px;border-radius:0 0 10px 10px')}>
    ${lone ? loneCardHtml(lone) : blocks.map(blockHtml)}
    </td></tr>
    <tr><td align="center" ${look({ text: 'soft' }, 'padding:14px 16px;font-size:12px')}>
    Sent by leakbell. Other people's hosts have [.] for a dot, so that nobody opens one by mistake.
    </td></tr>
    </table></td></tr></table></body></html>`;
  return String(page).replace(/\n\s+/g, '\n');
}

/** For the preview in an inbox, where the first line would only repeat the subject. */
function secondLine(content: Content): string {
  const [, second = []] = paragraphsOf(content).flat();
  return second.map(({ text }) => text).join('');
}

function bannerRow({ tone, label, title }: NonNullable<Content['banner']>) {
  return html`<tr><td ${look({ fill: tone, also: 'sheet' }, `padding:22px 28px;border-top:4px solid ${ACCENTS[tone]};border-radius:10px 10px 0 0`)}>
    <div ${look({ text: tone }, CAPITALS)}>${label}</div>
    <h1 ${look({ text: 'ink' }, 'margin:4px 0 0;font-size:22px;line-height:1.3')}>${title}</h1>
    </td></tr>`;
}

function blockHtml(block: Block) {
  switch (block.type) {
    case 'heading':
      return html`<h2 ${look({ also: 'ruled' }, `margin:14px 0 0;padding-top:12px;border-top:${RULE};font-size:15px`)}>${block.text}</h2>`;
    case 'text':
      return html`<p style="margin:16px 0 0">${block.text}</p>`;
    case 'list':
      return html`<ul style="margin:16px 0 0;padding-left:20px">${block.lines.map((line) => html`<li>${line}</li>`)}</ul>`;
    case 'facts':
      return factsTable(block.facts, 8);
    case 'cards': {
      const omitted = omittedPhrase(block);
      return html`${block.cards.map(cardHtml)}
        ${omitted && html`<p ${look({ text: 'soft' }, 'margin:14px 0 0')}>${omitted}</p>`}`;
    }
  }
}

function factsTable(facts: TonedFact[], margin: number) {
  if (facts.length === 0) return null;
  const isNarrow = facts.every(({ label }) => label.length <= SHORT_LABEL);
  const rows = facts.map(({ label, value, detail, tone, url }) => {
    const name = url ? html`<a href="${url}" ${look({ text: tone ?? 'link' })}>${label}</a>` : label;
    const width = isNarrow ? 'width:56px;font-weight:600' : 'width:84px';
    return html`<tr valign="top">
      <td ${look({ text: tone ?? 'soft' }, `${width};padding:3px 8px 3px 0`)}>${name}</td>
      <td style="padding:3px 0">${value}${detail && html`<div ${look({ text: 'soft' }, 'font-size:12px')}>${detail}</div>`}</td></tr>`;
  });
  return html`<table ${TABLE} ${look({ text: 'ink' }, `margin-top:${margin}px;table-layout:fixed;font-size:14px`)}>${rows}</table>`;
}

function cardHtml(card: Card) {
  const { tone, label, headline, footnote, reference } = card;
  const link = html`<a href="${reference.url}" ${look({ text: 'link' }, 'font-weight:600')}>${reference.text}</a>`;
  return html`<div style="margin-top:20px;padding-left:14px;border-left:3px solid ${ACCENTS[tone]}">
    <span ${look({ text: tone, fill: tone }, 'padding:3px 8px;border-radius:4px;font-size:11px;font-weight:700;letter-spacing:.06em')}>${label}</span>
    <h3 style="margin:5px 0 0;font-size:15px;line-height:1.4">${headline}</h3>
    ${cardBody(card, 6)}
    <div ${look({ text: 'soft' }, 'margin-top:6px;font-size:13px')}>${reference.url ? link : reference.text} · ${footnote}</div></div>`;
}

function loneCardHtml(card: Card) {
  const { text, url } = card.reference;
  const button = html`<div style="margin-top:18px"><a href="${url}" style="${BUTTON}">Open ${text}</a></div>`;
  return html`${cardBody(card, 14)}${url && button}
    <div ${look({ text: 'soft' }, 'margin-top:14px;font-size:13px')}>${dotted(!url && text, card.footnote)}</div>`;
}

function cardBody(card: Card, margin: number) {
  const more = moreItemsPhrase(card);
  const text = card.sentences.join(' ');
  return html`${text && html`<p style="margin:${margin}px 0 0">${text}</p>`}${card.items.map(itemHtml)}
    ${more && html`<div ${look({ text: 'soft' }, 'margin-top:6px')}>${more}</div>`}
    ${factsTable(card.facts, margin)}${card.steps.length > 0 && stepsHtml(card.steps)}`;
}

function itemHtml({ title, detail }: Item) {
  return html`<div style="margin-top:10px"><strong>${title}</strong>
    <div ${look({ text: 'soft' }, 'font-size:13px')}>${detail}</div></div>`;
}

function stepsHtml(steps: string[]) {
  return html`<div ${look({ fill: 'well' }, 'margin-top:12px;padding:10px 14px;border-radius:6px')}>
    <div ${look({ text: 'soft' }, CAPITALS)}>${STEPS_LABEL}</div>
    <ol style="margin:2px 0 0;padding-left:20px">${steps.map((step) => html`<li>${step}</li>`)}</ol></div>`;
}
