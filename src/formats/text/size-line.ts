// A first line that gives the sizes, as in Matrix Market, in a file with no banner to say so.
import type { Request } from '../format.js'
import { errorAt, quote } from '../messages.js'
import { numberIn } from '../numbers/parse.js'
import { wordsOf } from './cells.js'
import type { Row, Sample } from './sample.js'
import { cellAt, flagFor, isIndex, type Table } from './table.js'

export function withoutSizeLine(sample: Sample, request: Request): Pick<Table, 'sample' | 'sizeLine'> {
  const { format = 'auto' } = request
  const [first, ...rows] = sample.rows
  const sizes = sizesIn(first)
  // Triplets that never had a size line begin in the first row.
  if (format === 'auto' && sample.banner && sizes && sizes[0] > 1) {
    throw errorAt(
      sample.banner,
      `${quote(sample.banner.content)} looks like a damaged banner, above the size line ${quote(first.content)}. ` +
        `Make it begin with %%MatrixMarket and put it first, or give ${flagFor(request, 'mtx')}. If it is none, remove it.`,
    )
  }
  // Above lines of several values, one whole number can only be a length.
  const isLength =
    sizes?.length === 1 &&
    sizes[0] > 1 &&
    sizes[0] === (request.length ?? sizes[0]) &&
    request.wants !== 'matrix' &&
    /^[^,;]+\s/.test(rows[0]?.content ?? '')
  if (format !== 'mtx' && !(format === 'auto' && isLength)) return { sample }
  if (!sizes)
    throw errorAt(first, `with ${flagFor(request, 'mtx')}, a size line comes first, not ${quote(first.content)}.`)
  if (rows.length === 0) throw errorAt(first, 'the file ends after its size line.')
  return { sample: { ...sample, rows }, sizeLine: { ...first, sizes } }
}

/** One to three whole numbers, if that is what the line is. */
export function sizesIn({ content }: Row): number[] | undefined {
  const sizes = wordsOf(content).map((word) => numberIn(word) ?? Number.NaN)
  return sizes.length <= 3 && sizes.every(isIndex) ? sizes : undefined
}

export function sizeLineDoubt(row: Row, request: Request, otherwise: string): Error {
  const doubt = `${quote(row.content)} may be a size line, though there is no banner.`
  return errorAt(row, `${doubt} If it is, give ${flagFor(request, 'mtx')}; if not, ${otherwise}.`)
}

/** Without its banner, a Matrix Market vector is a table whose first line counts the others. */
export function refuseSizeLine(table: Table): void {
  const { rows, cols, request, sample } = table
  if (rows === 1 || cols > 3 || table.field === 'complex') return
  const sizes = [...table.values.subarray(0, cols)]
  const [length, second] = sizes
  if (!sizes.every(isIndex) || (cols < 3 && length !== (request.length ?? length))) return
  const isArray = length * (second ?? 1) === rows - 1 && cols < 3
  const isListed = cols > 1 && sizes[cols - 1] === rows - 1 && countsUpTo(table, sizes.slice(0, -1))
  if (!isArray && !isListed) return
  const fits = (request.length ?? rows) === rows
  throw sizeLineDoubt(sample.rows[0], request, fits ? flagFor(request, 'dense') : 'there is one value too many')
}

function countsUpTo(table: Table, extents: readonly number[]): boolean {
  return table.sample.rows.every((_, row) =>
    extents.every((extent, column) => isIndex(cellAt(table, row, column) - 1) && cellAt(table, row, column) <= extent),
  )
}
