// A tone's class only sets --tone, for text, and --mark, for shapes. The part that carries it decides what to paint.
const THEME = `
:root {
  color-scheme: light dark;
  --page: #f5f6f9; --sheet: #fff; --well: #f4f6f9; --rule: #e0e4eb; --edge: #8a94a6;
  --ink: #1b2230; --soft: #5a6476; --link: #1d56c9; --bar: #8d9bb5;
  --critical: #b3182b; --high: #a84406; --medium: #765900; --low: #2a5fa5; --good: #17703f;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1218; --sheet: #191d26; --well: #212631; --rule: #2c3240; --edge: #667085;
    --ink: #e9ecf2; --soft: #a0a9ba; --link: #8db4ff; --bar: #66748f;
    --critical: #ff8f98; --high: #ffac6e; --medium: #ebcb5e; --low: #8fbaf5; --good: #6fd69c;
  }
}
.critical { --tone: var(--critical); --mark: #cf2338 }
.high { --tone: var(--high); --mark: #f08a24 }
.medium { --tone: var(--medium); --mark: #d9c35c }
.low { --tone: var(--low); --mark: #6c9fe0 }
.good { --tone: var(--good); --mark: #2fa565 }
.neutral, .closed .badge { --tone: var(--soft) }
.badge, .notice { background: color-mix(in srgb, var(--tone) 12%, var(--sheet)) }`;

const ELEMENTS = `
* { box-sizing: border-box; margin: 0; min-width: 0 }
body {
  background: var(--page); color: var(--ink); overflow-wrap: anywhere;
  font: 14px/1.45 -apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, Arial, sans-serif;
}
h1 { font-size: 22px; line-height: 1.25; font-weight: 650; letter-spacing: -.01em }
h2 { font-size: 14px; font-weight: 650 }
a { color: var(--link); text-decoration: none }
a:hover, p a { text-decoration: underline }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px }
code { font: .92em ui-monospace, Menlo, Consolas, monospace }
ol { padding: 0; list-style: none }
label { display: grid; gap: 4px; color: var(--soft); font-size: 13px }
input, select, textarea, button, .button {
  min-height: 34px; padding: 6px 10px; border: 1px solid var(--edge); border-radius: 6px;
  background: var(--sheet); color: var(--ink); font: inherit; font-size: 14px;
}
input, select, textarea { width: 100% }
input[type=checkbox] { width: 18px; height: 18px; min-height: 0; accent-color: var(--link) }
textarea { resize: vertical }
button, .button, summary { cursor: pointer }
button, .button { flex: none; white-space: nowrap; text-align: center }
button:hover { background: var(--well) }
button.primary, .button.primary { padding-inline: 16px; border-color: var(--link); background: var(--link); color: var(--sheet); font-weight: 600 }
dl { display: grid; grid-template-columns: 120px 1fr; gap: 6px 12px }
dt { color: var(--soft) }
table { width: 100%; border-collapse: collapse }
th, td { padding: 8px 16px; text-align: left; vertical-align: top }
th { color: var(--soft); font-size: 13px; font-weight: 400; overflow-wrap: normal }
td { border-top: 1px solid var(--rule) }
meter { width: 100%; height: 6px; border-radius: 3px; appearance: none; background: var(--rule) }
meter::-webkit-meter-bar { height: 6px; border: 0; background: var(--rule) }
meter::-webkit-meter-optimum-value { background: var(--bar) }
meter::-moz-meter-bar { background: var(--bar) }`;

const FRAME = `
header { background: var(--sheet); border-bottom: 1px solid var(--rule) }
.bar, main { max-width: 1240px; margin: auto; padding: 0 24px }
.bar, .bar nav, .who { display: flex; align-items: center; gap: 0 20px; white-space: nowrap }
.bar nav, .brand { flex: none }
.bar a, .tabs a { padding: 14px 0 12px; border-bottom: 2px solid transparent; color: var(--soft) }
.bar a[aria-current=page], .tabs a[aria-current=page] { border-color: var(--link); color: var(--ink) }
.bar a:hover, .tabs a:hover { color: var(--ink); text-decoration: none }
.find { flex: 0 1 240px; margin-left: auto }
.who { gap: 4px }
.who span { overflow: hidden; text-overflow: ellipsis }
.who button { border: 0; margin-right: -10px; color: var(--link) }
.brand { display: flex; align-items: center; gap: 6px; font-size: 16px; font-weight: 700 }
main { padding-block: 20px 32px }
main, .stack, .columns { display: grid; gap: 16px; align-content: start }
.columns { grid-template-columns: 1fr 380px; align-items: start }
.file { grid-template-rows: auto 1fr }
.known { grid-area: 1 / 1 / span 2 }
.title { display: grid; gap: 6px }
.inline, .buttons { display: flex; flex-wrap: wrap; align-items: center; gap: 6px 8px }
.inline h1 { margin-right: 4px }
.panel { background: var(--sheet); border: 1px solid var(--rule); border-radius: 8px; overflow: clip }
.head { display: flex; align-items: baseline; justify-content: space-between; gap: 12px; padding: 10px 16px; border-bottom: 1px solid var(--rule) }
.head span { flex: none; font-size: 13px }
.padded { padding: 12px 16px }
.lead, .foot { padding: 8px 16px; font-size: 13px }
.lead { border-bottom: 1px solid var(--rule); background: var(--well) }
.foot { border-top: 1px solid var(--rule) }
.soft { color: var(--soft) }`;

const PARTS = `
.badge { padding: 2px 8px; border-radius: 4px; color: var(--tone); font-size: 12px; font-weight: 600; white-space: nowrap }
.notice { display: grid; gap: 2px; padding: 10px 16px; border-radius: 8px }
.letter { margin: 8px 0; font: inherit; white-space: pre-wrap }
.notice strong, .late { color: var(--tone) }
.outcome { position: sticky; top: 8px; z-index: 3; display: flex; align-items: center; justify-content: space-between; gap: 12px; padding-block: 6px; min-height: 46px }
.tabs { display: flex; flex-wrap: wrap; gap: 0 20px; margin-top: -12px; border-bottom: 1px solid var(--rule) }
.tabs a { padding-block: 8px }
.tabs span { padding: 1px 6px; border-radius: 9px; background: var(--rule); color: var(--ink); font-size: 12px }
.chip { padding: 3px 10px; border: 1px solid var(--edge); border-radius: 14px; background: var(--sheet); color: var(--ink); font-size: 13px }
.standing { column-gap: 20px }
.tiles { display: grid; grid-template-columns: repeat(4, 1fr); gap: 16px }
.tiles a { padding: 10px 16px }
.tiles a:hover { border-color: var(--edge); text-decoration: none }
.tiles strong { display: block; color: var(--tone); font-size: 24px; line-height: 1.25; font-weight: 650 }
.rows li {
  position: relative; display: grid; gap: 0 12px; align-items: baseline; padding: 8px 16px;
  grid-template: "badge title status" "badge detail when" / 66px 1fr auto;
}
.selection .rows li { padding-left: 48px }
.pick { position: absolute; z-index: 1; inset: 0 auto 0 0; width: 44px; padding: 10px 0 0 16px; cursor: pointer }
.all { display: flex; align-items: center; gap: 14px; cursor: pointer }
.rows li:has(:checked), .all:has(:checked) ~ .rows li, .rows li:target { background: color-mix(in srgb, var(--link) 8%, var(--sheet)) }
.all:has(:checked) ~ .rows .pick { visibility: hidden }
.together { bottom: 0; z-index: 2; display: flex; flex-wrap: wrap; align-items: end; gap: 8px 12px; background: var(--sheet) }
.selection:has(:checked) .together { position: sticky }
.together .note { flex: 1 1 260px }
.together textarea { height: 34px }
.rows li, .rows a, .pick input { scroll-margin-block: 80px }
.rows li + li { border-top: 1px solid var(--rule) }
.rows li:hover { background: var(--well) }
.rows .badge { grid-area: badge; align-self: start; padding-inline: 0; text-align: center }
.rows a { grid-area: title; color: var(--ink); font-weight: 600; text-decoration: none }
.rows a::after { content: ""; position: absolute; inset: 0 }
.rows .closed a, .closed .status { color: var(--soft); font-weight: 400 }
.detail { grid-area: detail; font-size: 13px }
.status { grid-area: status; max-width: 220px }
.when { grid-area: when; position: relative }
.status, .when { font-size: 13px; text-align: right }
.pager { display: flex; font-size: 14px }
.pager [rel=next] { margin-left: auto }
.filters { display: flex; flex-wrap: wrap; align-items: end; gap: 10px }
.filters label { flex: 1 1 110px }
.filters .wide { flex: 2 1 200px }
.logins td:first-child { width: 55% }
.logins a { white-space: nowrap }
.logins p { font-size: 13px }
.organisations { table-layout: fixed }
.organisations th:nth-child(2) { width: 160px }
.organisations .number { width: 108px; padding-left: 0 }
.number { text-align: right; font-variant-numeric: tabular-nums }
td.number, .dot { white-space: nowrap }
.dot::before { content: ""; display: inline-block; width: 7px; height: 7px; margin: 0 7px 1px 0; border-radius: 50%; background: var(--mark) }
.gap { color: var(--tone); font-size: 13px }
.trend svg { display: block; width: 100%; height: 96px; fill: var(--bar) }
.trend rect[class] { fill: var(--mark) }
.legend { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 6px 12px }
.trend figcaption { display: flex; justify-content: space-between; margin-top: 6px; font-size: 12px }
.credit { grid-template-columns: 1fr auto; gap: 6px; padding: 12px 16px 2px; font-size: 14px }
.credit > :nth-child(2) { color: var(--ink) }
.credit meter, .pace { grid-column: span 2 }
.pace { font-size: 13px }
.steps { display: flex; gap: 4px 16px; padding: 8px 16px; border-left: 3px solid var(--link); background: var(--sheet) }
.steps h2 { flex: none }
.steps ol { display: flex; flex-wrap: wrap; gap: 2px 20px; list-style: decimal inside }
.steps ::marker { color: var(--soft) }
.history, .triage, .sign-in { display: grid; gap: 8px }
.sign-in { gap: 12px }
.triage .buttons, .owner { display: flex; align-items: end; gap: 6px }
.owner label { flex: auto }
.triage .buttons button { flex: auto; padding-inline: 6px; font-size: 13px }
.sign-in { width: min(100%, 360px); margin: 14vh auto 0; padding: 24px }
.sign-in h1 { margin-bottom: 4px; font-size: 20px }`;

const NARROW = `
@media (max-width: 900px) {
  .columns { grid-template: none / 1fr }
  .known { grid-area: auto }
  .bar { flex-wrap: wrap }
  .bar nav { order: 1 }
  .find { order: 2; flex: 1 1 160px; margin-block: 6px }
  .who { flex: 1 1 60%; justify-content: end }
}
@media (max-width: 560px) {
  .bar, main { padding-inline: 12px }
  .bar, .bar nav, .tabs { column-gap: 14px }
  main { padding-top: 16px }
  main, .stack, .columns { gap: 12px }
  h1 { font-size: 19px }
  input, select, textarea, button, .button { min-height: 40px }
  .steps, .steps ol { flex-direction: column }
  input, select, textarea { font-size: 16px }
  dl { grid-template-columns: 88px 1fr }
  th, td { padding-inline: 0 16px }
  tr > :first-child { padding-left: 16px }
  .organisations tr > :nth-child(n + 4) { display: none }
  .organisations th:nth-child(2) { width: 136px }
  .organisations .number { width: 64px }
  .tiles { grid-template-columns: 1fr 1fr; gap: 8px }
  .rows li { grid-template: "badge status when" "title title title" "detail detail detail" / 66px 1fr auto; row-gap: 3px }
  .status { text-align: left }
  .ticks:has(:checked) .together { position: static }
  .filters label { flex-basis: 96px }
  .filters .wide { flex-basis: 100% }
}`;

export const STYLE_SHEET = THEME + ELEMENTS + FRAME + PARTS + NARROW;
