// The frame of every page, and the pieces that more than one uses.
import { availableParallelism, cpus, totalmem, type } from 'node:os'
import { VERSION } from '../../report/schema.js'
import { formatBytes } from '../../runtime/units.js'
import { writeDocument } from '../../workflows/outputs.js'
import { count } from '../text.js'
import { type Content, html, type Markup, percent } from './markup.js'
import { COLOURS, STYLE } from './style.js'

export interface Page {
  readonly title: string
  readonly body: Content
  /** The command line that made it. */
  readonly command: string
  /** The devices that did the work. */
  readonly devices: Iterable<string>
}

/** The page has no script, and its policy lets it fetch nothing. */
export function writePage(path: string, { title, body, command, devices }: Page): Promise<void> {
  const processor = cpus()[0]?.model.trim() || process.arch
  const others = [...new Set(devices)].filter((device) => device !== processor)
  const page = html`<!doctype html>
    <html lang="en">
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title}</title>
    <style>${STYLE}</style>
    <body>
    <main>${body}</main>
    <footer>
      ${facts({
        Machine: `${processor}, ${count(availableParallelism(), 'core')}, ${formatBytes(totalmem())}`,
        Devices: others.length > 0 && others.join('; '),
        Software: `krylov ${VERSION}, Node ${process.versions.node}, ${type()} ${process.arch}`,
        Date: `${new Date().toISOString().slice(0, 16).replace('T', ' ')} UTC`,
      })}
      <pre>${command}</pre>
    </footer>
    </html>
    `
  return writeDocument(path, [page.source])
}

export function heading(command: string, title: string, subtitle: Content): Markup {
  return html`<header><p class="brand soft">krylov ${command}</p><h1>${title}</h1><p class="soft">${subtitle}</p></header>`
}

export function section(title: string, ...content: Content[]): Markup {
  return html`<section><h2>${title}</h2>${content}</section>`
}

/** The few numbers that the page is about. */
export function figures(values: Record<string, Content>): Markup {
  return html`<dl class="figures">${given(values).map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`
}

export function facts(values: Record<string, Content>): Markup {
  return html`<dl class="facts">${given(values).map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`
}

function given(values: Record<string, Content>): [string, Content][] {
  return Object.entries(values).filter(([, value]) => value !== false && value !== undefined)
}

export function verdict(good: boolean, text: string): Markup {
  return html`<span class="${good ? 'good' : 'bad'}">${text}</span>`
}

export function colourOf(index: number): string {
  return index < COLOURS ? `c${index}` : 'grey'
}

export function key(colour: string): Markup {
  return html`<span class="key ${colour}"></span>`
}

export function legend(items: readonly (readonly [colour: string, text: Content])[]): Markup {
  return html`<p class="legend">${items.map(([colour, text]) => html`<span>${key(colour)}${text}</span>`)}</p>`
}

/** Parts laid end to end, on a track whose whole length stands for `full`. */
export function bar(parts: readonly (readonly [colour: string, size: number])[], full: number, style = ''): Markup {
  const spans = parts.map(
    ([colour, size]) => html`<span class="${colour}" style="width:${percent(size / full || 0)}"></span>`,
  )
  return html`<div class="bar ${style}">${spans}</div>`
}

/** `columns` gives each heading the classes of its cells. The last cell of a short row takes the rest of it. */
export function table(columns: Record<string, string>, rows: readonly (readonly Content[])[]): Markup {
  const styles = Object.values(columns)
  const cell = (content: Content, at: number, { length }: readonly Content[]): Markup =>
    at === length - 1 && length < styles.length
      ? html`<td class="words soft" colspan="${styles.length - at}">${content}</td>`
      : html`<td class="${styles[at]}">${content}</td>`
  return html`<div class="scroll"><table>
    <thead><tr>${Object.entries(columns).map(([name, style]) => html`<th class="${style}">${name}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map(cell)}</tr>\n`)}</tbody>
    </table></div>`
}
