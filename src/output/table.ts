import { paletteOf } from './terminal.js'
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
  const all: Row[] = [{ cells: headings, paint: paletteOf(stream).dim }, ...rows]
  for (const [index, { cells, note, paint = String }] of all.entries()) {
    const line = [...widths]
      .flatMap(([column, width]) => cells[column]?.[column < textColumns ? 'padEnd' : 'padStart'](width) ?? [])
      .join(GAP)
    const whole = note === undefined ? line : withNote(line, plain(note), note === all[index - 1].note, stream)
    stream.write(`${paint(whole.trimEnd())}\n`)
  }
}

/** A note too long for the rest of a terminal's line goes below it, and only once. */
function withNote(line: string, note: string, repeated: boolean, stream: NodeJS.WriteStream): string {
  if (!stream.isTTY || line.length + GAP.length + note.length <= widthOf(stream)) return line + GAP + note
  return repeated ? `${line}${GAP}likewise` : `${line.trimEnd()}\n${GAP}${wrap(note, GAP.length, stream)}`
}
