/** The report's only style. A server can allow it by its hash, since no element has a style of its own. */
export const REPORT_STYLE = `
@page { size: A4; margin: 16mm 15mm; @bottom-right { content: counter(page) " / " counter(pages); font: 8pt sans-serif; color: #5a6476 } }
:root { color-scheme: light; --ink: #1b2230; --soft: #5a6476; --rule: #dfe3ea; --well: #f4f6f9 }
.critical { --tone: #b3182b; --fill: #fdebed; --bar: #b3182b }
.high { --tone: #a84406; --fill: #fff0e3; --bar: #ee7a22 }
.medium { --tone: #765900; --fill: #fcf5d9; --bar: #e6c34a }
.low { --tone: #2a5fa5; --fill: #e9f1fc; --bar: #7fabe8 }
.good { --tone: #17703f; --fill: #e5f6ec; --bar: #8fd3ac }
.neutral { --tone: #48536a; --fill: #eceff5; --bar: #e4e7ed }
* { box-sizing: border-box; margin: 0; min-width: 0; print-color-adjust: exact; -webkit-print-color-adjust: exact }
body {
  background: #f1f3f7; color: var(--ink); overflow-wrap: anywhere;
  font: 14px/1.45 -apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, Arial, sans-serif;
}
main { max-width: 840px; margin: 24px auto; padding: 40px 48px; background: #fff; border-radius: 8px }
nav { display: flex; gap: 20px; max-width: 840px; margin: auto }
nav a { padding: 12px 0 }
nav + main { margin-top: 0 }
a { color: #1d56c9 }
h1 { font-size: 2em; line-height: 1.2; letter-spacing: -.01em }
h2 { margin-bottom: .6em; padding-bottom: .25em; border-bottom: 2px solid var(--ink); font-size: 1.2em }
h3 { margin: 1.1em 0 .3em; font-size: 1em }
h2, h3, thead { break-after: avoid }
section { margin-top: 2em }
section > p, section > table, section > figure, section > .pair { margin-top: .7em }
ul { padding-left: 1.2em }
.soft, .before, th, figcaption, .tiles dt { color: var(--soft) }
.verdict { margin-top: 1.3em; padding: 1em 1.2em; border-left: 5px solid var(--tone); background: var(--fill) }
.verdict strong { display: block; color: var(--tone); font-size: 1.25em; line-height: 1.3 }
.verdict ul { margin-top: .5em }
.tiles { display: grid; grid-template-columns: repeat(5, 1fr); gap: .7em; margin-top: 1em }
.tiles div { padding: .6em .8em; background: var(--well); border-radius: 6px }
.tiles dt, .tiles .before { font-size: .86em }
.tiles .amount { font-size: 1.4em; font-weight: 650; line-height: 1.3 }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 2em; align-items: start }
table { width: 100%; border-collapse: collapse }
th, td { padding: .3em .8em .3em 0; text-align: left; vertical-align: top; border-bottom: 1px solid var(--rule) }
th { font-size: .86em; font-weight: 400 }
th, .sources td, .pair td { overflow-wrap: normal }
th:last-child, td:last-child { padding-right: 0 }
.figure { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
time, .whole { white-space: nowrap }
.badge { padding: .05em .5em; border-radius: 4px; background: var(--fill); color: var(--tone); font-size: .86em; font-weight: 600; white-space: nowrap }
svg { display: block; width: 100% }
svg rect { fill: var(--bar) }
svg line { stroke: var(--rule) }
svg text { fill: var(--soft); font-size: 11px }
.strip { height: 1.1em; margin-top: .15em }
.sources td:first-child { width: 38% }
.sources td:nth-child(2) { width: 38% }
figcaption { margin-top: .4em; font-size: .86em }
.key { margin-left: .9em; white-space: nowrap }
.key::before { content: ""; display: inline-block; width: .8em; height: .8em; margin-right: .35em; background: var(--bar) }
.case { margin-top: .9em; padding-left: .9em; border-left: 3px solid var(--bar) }
.case h3 { margin: 0 }
.case ol { margin-top: .2em; padding: 0; list-style: none; font-size: .93em }
.case li { display: grid; grid-template-columns: 10.5em 1fr }
.case time { color: var(--soft) }
.definitions { display: grid; grid-template-columns: 12.5em 1fr; gap: .25em 1em; font-size: .9em }
.definitions dt { font-weight: 600 }
tr, li, dd, figure, .case, .verdict, .tiles, .pair { break-inside: avoid }
@media screen and (max-width: 700px) {
  main { margin: 0; padding: 20px 16px; border-radius: 0 }
  .tiles { grid-template-columns: 1fr 1fr }
  .pair, .definitions { grid-template-columns: 1fr; gap: .4em }
  nav { padding-inline: 16px }
  h1 { font-size: 1.5em }
  .case li { grid-template-columns: 1fr; margin-top: .3em }
  svg { overflow: visible }
  svg text { font-size: 23px; translate: 0 6px }
  figcaption { margin-top: .8em }
  .wide thead { display: none }
  .wide tr { display: block; padding-block: .5em; border-bottom: 1px solid var(--rule) }
  .wide td { display: flow-root; padding: .1em 0; border: 0; text-align: right; white-space: normal }
  .wide td::before { content: attr(data-label); float: left; margin-right: 1em; color: var(--soft) }
  .wide td:first-child { font-weight: 600; text-align: left }
  .wide td:first-child::before { content: none }
}
@media print {
  nav { display: none }
  body { background: none; font-size: 9.5pt }
  main { max-width: none; margin: 0; padding: 0 }
}
`;
