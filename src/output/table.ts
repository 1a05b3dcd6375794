import { paletteOf } from './summary.js'
import { plain, widthOf, wrap } from './text.js'

const GAP = '  '

export interface Row {
  /** There may be fewer than there are headings. */
  readonly cells: readonly string[]
  /** Free text in place of the cells that are left out. */
  readonly note?: string
  readonly paint?: (text: string) => string
}

export interface Layout {
  readonly headings: readonly string[]
  /** This many are set to the left, and the rest, which are numbers, to the right. */
  readonly textColumns: number
  /** Headings of the columns to give up, in this order, while a terminal is too narrow. */
  readonly expendable?: readonly string[]
}

export function printTable(
  { headings, textColumns, expendable = [] }: Layout,
  rows: readonly Row[],
  stream: NodeJS.WriteStream,
): void {
  const widths = new Map(
    headings.map(({ length }, column) => [
      column,
      Math.max(length, ...rows.map(({ cells }) => cells[column]?.length ?? 0)),
    ]),
  )
  for (const heading of stream.isTTY ? expendable : []) {
    const whole = [...widths.values()].reduce((sum, width) => sum + GAP.length + width)
    if (whole > widthOf(stream)) widths.delete(headings.indexOf(heading))
  }
  for (const { cells, note, paint = String } of [{ cells: headings, paint: paletteOf(stream).dim }, ...rows]) {
    const line = [...widths]
      .flatMap(([column, width]) => cells[column]?.[column < textColumns ? 'padEnd' : 'padStart'](width) ?? [])
      .join(GAP)
    const rest = note === undefined ? '' : GAP + wrap(plain(note), line.length + GAP.length, stream)
    stream.write(`${paint((line + rest).trimEnd())}\n`)
  }
}
