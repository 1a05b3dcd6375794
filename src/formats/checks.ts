// The one way from a file's arrays to a matrix: whatever passes here is safe to hand to a kernel.
import { KrylovError } from '../runtime/errors.js'
import type { Pacer } from '../runtime/pacer.js'
import { assembleOwned } from '../sparse/assembly/assemble.js'
import { type CsrShape, csrBytes, requireIndexable, withMemory } from '../sparse/assembly/memory.js'
import { canonicalRows } from '../sparse/assembly/rows.js'
import { expandRows } from '../sparse/transforms.js'
import { type CsrMatrix, type Field, type Mirror, type Triplets, widthOf } from '../sparse/types.js'
import type { Cursor } from './binary/cursor.js'
import type { Numbers } from './binary/types.js'
import { isSparse } from './dense.js'
import type { Data, Dense, Request } from './format.js'
import type { ByteSource } from './io/source.js'
import { counted, errorAt, type Place, placeName } from './messages.js'

/** Without this limit, a file of one line could take gigabytes and seconds for its empty rows. */
const MOST_EMPTY = 2 ** 24

/** Where an array's element came from. */
export type Origin = (element: number) => Place

/** Refuses a sparse shape before memory is taken for it. Reading is taken to need triplets and then CSR. */
export function requireRoom(
  shape: CsrShape,
  place: Place,
  { length = 0 }: Pick<Request, 'length'>,
  mirror?: Mirror,
): void {
  const { rows, entries, field } = shape
  const subject = `${placeName(place)}: the matrix`
  requireIndexable(shape, subject)
  const assembled = mirror ? Math.max(entries, 2 * entries - rows) : entries
  withMemory((8 + 8 * widthOf(field)) * entries + csrBytes({ ...shape, entries: assembled }), subject, () => {})
  requireFilled(shape, place, length)
}

/** Refuses a shape that is nearly all empty rows or columns, unless there are no more than `length` of them. */
export function requireFilled({ rows, cols, entries }: CsrShape, place: Place, length = 0): void {
  if (Math.max(rows, cols) <= Math.max(length, 2 * entries + MOST_EMPTY)) return
  const cause = `a matrix of ${rows} × ${cols} with ${counted(entries, 'entry', 'entries')} has more empty rows or columns`
  throw errorAt(place, `${cause} than the limit of ${MOST_EMPTY}.`, 'too-large')
}

/** The same for a dense shape, whose every position may become an entry. The file must have `bytesEach` for each. */
export function requireDenseRoom(shape: Omit<Dense, 'values'>, cursor: Cursor, bytesEach: number): void {
  const entries = shape.rows * shape.cols
  cursor.require(entries * bytesEach, 'values')
  requireRoom({ ...shape, entries }, cursor.source, {})
}

/** Indices from 0, out of `numbers` that count from `base`. It may reuse them. `noun` is "row" or "column". */
export async function checkedIndices(
  numbers: Numbers,
  rule: { noun: string; extent: number; base: number; origin: Origin; first?: number },
  pacer: Pacer,
): Promise<Int32Array> {
  const { noun, extent, base, origin, first = 0 } = rule
  const indices = numbers instanceof Int32Array ? numbers : new Int32Array(numbers.length)
  await pacer.inSlices(numbers.length, (begin, end) => {
    for (let at = begin; at < end; at++) {
      const index = numbers[at] - base
      if (!(index >= 0 && index < extent && Number.isInteger(index))) {
        const fault = Number.isInteger(index) ? `outside ${base} to ${extent - 1 + base}` : 'not a whole number'
        throw errorAt(origin(at), `the ${noun} index ${numbers[at]} of entry ${first + at + 1} is ${fault}.`)
      }
      indices[at] = index
    }
  })
  return indices
}

/** Where each row or column starts among the entries, from 0. The last is how many there are. */
export function checkedStarts(numbers: Numbers, base: number, entries: number, origin: Origin): Int32Array {
  const starts = numbers instanceof Int32Array ? numbers : new Int32Array(numbers.length)
  for (let at = 0, previous = 0; at < numbers.length; at++) {
    const start = numbers[at] - base
    const lowest = at === numbers.length - 1 ? entries : previous
    if (!(start >= lowest && start <= (at === 0 ? 0 : entries) && Number.isInteger(start))) {
      const rule = `the offsets must rise from ${base} to ${entries + base}`
      throw errorAt(origin(at), `${rule}, but number ${at + 1} of ${numbers.length} is ${numbers[at]}.`)
    }
    starts[at] = previous = start
  }
  return starts
}

export async function checkedFinite<Held extends Data>(data: Held, source: ByteSource, firstRow = 0): Promise<Held> {
  const { rows, field, values } = data
  await source.pacer.inSlices(values.length, (begin, end) => {
    for (let at = begin; at < end; at++) {
      if (Number.isFinite(values[at])) continue
      const entry = Math.floor(at / widthOf(field))
      const [row, column] = isSparse(data)
        ? [firstRow + data.rowPtr.findIndex((start) => start > entry) - 1, data.colIdx[entry]]
        : [entry % rows, Math.floor(entry / rows)]
      const position = data.cols === 1 ? `row ${row + 1}` : `row ${row + 1}, column ${column + 1}`
      throw errorAt(source, `${position} holds ${values[at]}, which is not a finite number.`, 'non-finite-input')
    }
  })
  return data
}

/** Rows or columns as a file stores them: counted from 0, and not yet checked. */
export interface Compressed {
  readonly by: 'row' | 'column'
  readonly rows: number
  readonly cols: number
  readonly field: Field
  readonly starts: Numbers
  readonly indices: Numbers
  readonly values: Float64Array
  /** For messages, if these are only some of the file's rows: how many rows and entries come before them. */
  readonly before?: { readonly rows: number; readonly entries: number }
}

export async function fromCompressed(given: Compressed, source: ByteSource): Promise<CsrMatrix> {
  const { by, rows, cols, field, values, before } = given
  const origin = () => source
  const starts = checkedStarts(given.starts, 0, given.indices.length, origin)
  const across = by === 'row' ? { noun: 'column', extent: cols } : { noun: 'row', extent: rows }
  const rule = { ...across, base: 0, origin, first: before?.entries }
  const indices = await checkedIndices(given.indices, rule, source.pacer)
  const held = { rows, cols, field, values }
  const matrix = await (by === 'row'
    ? naming(source, canonicalRows({ ...held, rowPtr: starts, colIdx: indices }, source.pacer, before?.rows))
    : fromTriplets({ ...held, rowIdx: indices, colIdx: expandRows(starts) }, source))
  return checkedFinite(matrix, source, before?.rows)
}

/** The indices must have been checked. The matrix may reuse the arrays. */
export function fromTriplets(triplets: Triplets, source: ByteSource, mirror?: Mirror): Promise<CsrMatrix> {
  return naming(source, assembleOwned(triplets, source.pacer, mirror))
}

/** Puts the file's name before the message of an error in assembly. */
export function naming<Matrix>(place: Place, work: Promise<Matrix>): Promise<Matrix> {
  return work.catch((error: unknown) => {
    const lacksName = error instanceof KrylovError && error.code !== 'interrupted'
    throw lacksName ? errorAt(place, error.message, error.code) : error
  })
}
