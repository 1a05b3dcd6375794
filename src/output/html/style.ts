import { html } from './markup.js'

/** The classes c0, c1 and so on give `--c` one of this many colours. */
export const COLOURS = 8

export const STYLE = html`
:root { color-scheme: light dark; --paper: #fcfcfa; --ink: #1c2128; --soft: #646c76; --rule: #e3e4e1; --well: #f3f3f0;
  --good: #1a7f4b; --bad: #c0362c; --quiet: #b9bec4; }
.c0 { --c: #2563c9 } .c1 { --c: #dd7a1c } .c2 { --c: #1f9a78 } .c3 { --c: #b9459b }
.c4 { --c: #7a5cd6 } .c5 { --c: #a3921a } .c6 { --c: #22a3c4 } .c7 { --c: #96603f } .grey { --c: var(--quiet) }
@media (prefers-color-scheme: dark) {
  :root { --paper: #14171b; --ink: #e6e8eb; --soft: #969ea8; --rule: #2a2f36; --well: #1b1f25;
    --good: #55c58a; --bad: #f2796f; --quiet: #525a64; }
  .c0 { --c: #6ba3f5 } .c1 { --c: #f0a04f } .c2 { --c: #4cc5a2 } .c3 { --c: #e07cc6 }
  .c4 { --c: #a991f2 } .c5 { --c: #cfc04f } .c6 { --c: #5ccbe6 } .c7 { --c: #c79273 }
}
* { box-sizing: border-box; print-color-adjust: exact }
body { max-width: 1040px; margin: 0 auto; padding: clamp(20px, 5vw, 48px); background: var(--paper); color: var(--ink);
  font: 15px/1.5 Inter, system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: anywhere }
h1 { margin: 2px 0; font-size: clamp(22px, 4vw, 30px); font-weight: 650; line-height: 1.2; letter-spacing: -.015em }
h2 { margin: 0 0 12px; font-size: 15px; font-weight: 650 }
p { margin: 0; max-width: 76ch }
section, article + article { margin-top: 36px }
article + article, footer { margin-top: 48px; padding-top: 28px; border-top: 1px solid var(--rule) }
small, dt, th, figcaption, .soft { color: var(--soft); font-weight: 400 }
small, th, figcaption, .figures dt, .legend { font-size: 13px }
.good { color: var(--good) } .bad { color: var(--bad) }
.brand, pre { font: 13px/1.6 ui-monospace, 'SF Mono', Menlo, Consolas, monospace }
pre { margin: 0; padding: 10px 14px; border-radius: 6px; background: var(--well); white-space: pre-wrap; user-select: all }
.figures { display: flex; flex-wrap: wrap; gap: 14px 44px; margin: 24px 0 0; padding: 16px 0; border-block: 1px solid var(--rule) }
dd { margin: 0 } .figures dd { font-size: 20px; font-weight: 550; letter-spacing: -.01em }
.facts { display: grid; grid-template-columns: max-content 1fr; gap: 4px 24px; margin: 0 0 12px; font-size: 14px }
.notice { margin-top: 16px; padding-left: 12px; border-left: 3px solid var(--c, var(--bad)) }
.pair { display: grid; grid-template-columns: minmax(0, 1fr) 280px; gap: 0 44px }
figure { margin: 0 } figcaption { margin-top: 8px }
.plot { height: 308px; padding: 0 14px 28px 48px }
.plot svg { overflow: visible } .plot > svg { display: block; width: 100%; height: 100% }
.plot text { fill: var(--soft); font-size: 12px }
.plot line { stroke: var(--rule) } .plot .goal { stroke: var(--soft); stroke-dasharray: 3 4 }
.plot path { fill: none; stroke: var(--c); stroke-width: 1.75; stroke-linejoin: round; stroke-linecap: round; vector-effect: non-scaling-stroke }
.plot .grey { stroke-width: 1 }
.pattern { display: block; width: 100%; max-width: 280px; background: var(--well); fill: var(--c); outline: 1px solid var(--rule) }
.bar { display: flex; height: 10px; min-width: 2px } .bar.tall { height: 20px; gap: 2px }
.bar.over { mask-image: linear-gradient(to right, #000 70%, transparent) }
.bar span { background: var(--c); min-width: 1px } .pale { opacity: .4 }
.legend { display: flex; flex-wrap: wrap; gap: 4px 22px; margin-top: 10px; max-width: none }
.key { display: inline-block; width: 9px; height: 9px; margin-right: 8px; border-radius: 50%; background: var(--c) }
.scroll { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: 14px }
th, td { padding: 7px 0 7px 20px; border-bottom: 1px solid var(--rule); text-align: left; white-space: nowrap }
tr > :first-child { padding-left: 0 }
.number { text-align: right } .track { width: 22%; min-width: 70px }
td.words { white-space: normal; min-width: 17ch }
@media (max-width: 760px) {
  .pair { display: block } .figures { gap: 12px 28px } .plot { height: 250px } .wide { display: none }
  th, td { padding-left: 12px } table { font-size: 13px } td.words { min-width: 10ch }
}`
