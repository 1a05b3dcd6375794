import type { Lines } from '../lines.js'
import { errorAt, type Place, quote } from '../messages.js'
import { contentOf, isNumeric } from './cells.js'

const MOST_TITLES = 100
const SAMPLE_LINES = 1000
const SAMPLE_CHARACTERS = 1 << 16

/** A vector may be one line, and this much is allowed for each of its values. */
const BYTES_PER_VALUE = 64
const LONGEST_ROW = 1 << 28

/** A line's content, where it stands. */
export interface Row extends Place {
  readonly content: string
}

/** The top of a text file, from which its layout is judged. */
export interface Sample {
  /** The lines above the numbers, comments aside. */
  readonly titles: readonly Row[]
  /** Whether a title or comment up there names real and imaginary parts. */
  readonly labelsParts: boolean
  /** The first lines of numbers: at least two, unless the file has only one. */
  readonly rows: readonly Row[]
}

const NAMES_PARTS = /(?<![a-z])re(?:al)?(?![a-z]).{1,40}(?<![a-z])im(?:ag(?:inary)?)?(?![a-z])/i

export async function readSample(lines: Lines, length: number): Promise<Sample> {
  const longest = Math.min(LONGEST_ROW, (1 << 20) + BYTES_PER_VALUE * length)
  const titles: Row[] = []
  const rows: Row[] = []
  let labelsParts = false
  let characters = 0
  while (titles.length <= MOST_TITLES && rows.length < SAMPLE_LINES) {
    const text = await lines.next(longest)
    if (text === undefined) break
    const row = { name: lines.name, line: lines.line, content: contentOf(text) }
    if (row.content !== '' && (rows.length > 0 || isNumeric(row.content))) {
      rows.push(row)
      characters += text.length
      if (characters > SAMPLE_CHARACTERS && rows.length > 1) break
    } else if (rows.length === 0) {
      labelsParts ||= NAMES_PARTS.test(text)
      if (row.content !== '') titles.push(row)
    }
  }
  if (rows.length > 0) return { titles, labelsParts, rows }
  const last = titles.at(-1)
  if (!last) throw errorAt({ name: lines.name }, 'the file holds no numbers.')
  throw errorAt(last, `no line so far holds only numbers. This one is ${quote(last.content)}.`)
}
