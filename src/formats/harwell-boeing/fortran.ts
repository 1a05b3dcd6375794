// Numbers in the fixed columns of a Fortran format.
import type { Origin } from '../checks.js'
import { errorAt, quote } from '../messages.js'
import type { Lines } from '../numbers/lines.js'
import { numberIn, parseNumber } from '../numbers/parse.js'
import { Records } from '../numbers/records.js'
import { readRecords } from '../numbers/scanner.js'

/** Such as (16I5), (1P,4E20.12), (3D25.16E3) or (4(1X,F9.2)). */
const FORMAT = /^\((?:(-?\d+)P,?)?(\d*)\(?(?:(\d+)X,)?(?:(-?\d+)P,?)?(E[SN]?|[IDFG])(\d+)(?:\.(\d+))?(?:E\d+)?\)+$/
const MOST_PER_LINE = 1000

export interface Layout {
  readonly perLine: number
  readonly width: number
  /** A number without an exponent stands this many powers of ten too high, and without a point, `decimals` more. */
  readonly scale: number
  readonly decimals: number
}

export function parseLayout(format: string | undefined, what: string, lines: Lines): Layout {
  if (format === undefined) throw errorAt(lines, `there is no Fortran format for the ${what}.`)
  const [, outerScale, count, gap = 0, scale = outerScale ?? 0, letter, width, decimals = 0] =
    FORMAT.exec(format.replace(/\s/g, '').toUpperCase()) ?? []
  const perLine = Number(count || 1)
  if (!letter || perLine < 1 || perLine > MOST_PER_LINE) {
    throw errorAt(lines, `the format ${quote(format)} of the ${what} is not one like (16I5) or (4E20.12).`)
  }
  // Programs in C print plain numbers under E and G, and mean them as they stand.
  const shifts = letter === 'F' ? { scale: Number(scale), decimals: Number(decimals) } : { scale: 0, decimals: 0 }
  return { perLine, width: Number(gap) + Number(width), ...shifts }
}

export async function readNumbers(
  lines: Lines,
  layout: Layout,
  count: number,
  what: string,
): Promise<{ numbers: Float64Array; origin: Origin }> {
  const { perLine, scale, decimals } = layout
  const records = new Records(lines.name, Math.ceil(count / perLine), [], perLine)
  const parse = (text: string) => {
    if (text.trim() === '') return undefined
    const fields = fieldsOf(text, Math.min(perLine, count - records.count * perLine), layout)
    const missing = fields.indexOf('')
    if (missing >= 0)
      throw errorAt(
        lines,
        `this line of the ${what} should have ${fields.length} numbers, but lacks number ${missing + 1}.`,
      )
    return fields.map((field) => parseNumber(withExponent(field, layout), lines))
  }
  await readRecords(lines, records, { separator: ' ', decimalMark: '.', parse, hostOnly: scale !== 0 || decimals > 0 })
  if (records.count < records.capacity) {
    throw errorAt(lines, `the file ends after ${records.count * perLine} of its ${count} ${what}.`)
  }
  return { numbers: records.values.subarray(0, count), origin: (at) => records.origin(Math.floor(at / perLine)) }
}

function withExponent(field: string, { scale, decimals }: Layout): string {
  const shift = scale + (field.includes('.') ? 0 : decimals)
  return shift !== 0 && /^[+-]?[\d.]+$/.test(field) ? `${field}e${-shift}` : field
}

/** Numbers that stand apart are taken so, since not every program keeps to the widths that it declares. */
function fieldsOf(text: string, count: number, { width }: Layout): string[] {
  const words = text.trim().split(/\s+/)
  if (words.length === count && words.every((word) => numberIn(word) !== undefined)) return words
  return Array.from({ length: count }, (_, at) => text.slice(at * width, (at + 1) * width).replace(/\s/g, ''))
}
