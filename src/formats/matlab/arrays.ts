import { withMemory } from '../../sparse/assembly/memory.js'
import type { Field } from '../../sparse/types.js'
import type { Cursor } from '../binary/cursor.js'
import { bytesOf, type Numbers } from '../binary/types.js'
import { checkedFinite, checkedStarts, fromCompressed, requireDenseRoom, requireRoom } from '../checks.js'
import { expectDense } from '../containers/deflate.js'
import type { Data, Request } from '../format.js'
import { errorAt } from '../messages.js'
import type { Variable } from '../variables.js'
import { readNumbers } from './elements.js'

const CLASSES = { struct: 2, sparse: 5, lastNumeric: 15 }
const FLAGS = { logical: 0x200, complex: 0x800 }
const MOST_DIMENSIONS = 64
const NAME_BYTES = 1 << 20

/** What an array says of itself before its data. */
export interface ArrayHeader extends Variable {
  readonly isStruct: boolean
  readonly field: Field
  readonly logical: boolean
  /** How many entries a sparse array has room for. */
  readonly capacity: number
}

/** Undefined for text, cells, objects, arrays of structs, and whatever has more than two dimensions. */
export async function readArrayHeader(cursor: Cursor): Promise<ArrayHeader | undefined> {
  const [flags, capacity] = await readNumbers(cursor, 'array flags', { least: 2, most: 2 })
  const arrayClass = flags & 0xff
  const isStruct = arrayClass === CLASSES.struct
  if (!isStruct && (arrayClass < CLASSES.sparse || arrayClass > CLASSES.lastNumeric)) return undefined
  const dimensions = await readNumbers(cursor, 'dimensions', { least: 2, most: MOST_DIMENSIONS })
  const [rows, cols] = dimensions
  if (!dimensions.every((size) => Number.isInteger(size) && size >= 0)) {
    throw errorAt(cursor.source, `an array has the dimensions ${dimensions.join(' × ')}.`)
  }
  if (dimensions.length > 2 || (isStruct && rows * cols !== 1)) return undefined
  return {
    name: nameIn(await readNumbers(cursor, 'letters of a name', { most: NAME_BYTES })),
    rows,
    cols,
    sparse: arrayClass === CLASSES.sparse,
    isStruct,
    field: flags & FLAGS.complex ? 'complex' : 'real',
    logical: (flags & FLAGS.logical) !== 0,
    capacity,
  }
}

export async function readFieldNames(cursor: Cursor): Promise<string[]> {
  const [length] = await readNumbers(cursor, 'lengths of field names', { least: 1, most: 1 })
  const letters = await readNumbers(cursor, 'letters of field names', { most: NAME_BYTES })
  const count = length >= 1 ? Math.floor(letters.length / length) : 0
  return Array.from({ length: count }, (_, at) => nameIn(letters.subarray(at * length, (at + 1) * length)))
}

function nameIn(letters: Numbers): string {
  return bytesOf(letters).toString().split('\0')[0]
}

export async function readArray(cursor: Cursor, header: ArrayHeader, request: Request): Promise<Data> {
  const { source } = cursor
  const { rows, cols, field, capacity } = header
  if (!header.sparse) {
    requireDenseRoom(header, cursor, 1)
    expectDense(source, 16 * rows * cols)
    return checkedFinite({ rows, cols, field, values: await readValues(cursor, header, rows * cols) }, source)
  }
  const room = await readNumbers(cursor, 'row indices', { most: Math.min(capacity, rows * cols) })
  requireRoom({ rows, cols, field, entries: room.length }, source, request)
  const offsets = await readNumbers(cursor, 'column offsets', { least: cols + 1, most: cols + 1 })
  const starts = checkedStarts(offsets, 0, Math.min(room.length, offsets[cols]), () => source)
  const indices = room.subarray(0, starts[cols])
  const values = await readValues(cursor, header, indices.length)
  return fromCompressed({ by: 'column', rows, cols, field, starts, indices, values }, source)
}

/** All the real parts come first, then all the imaginary ones. */
async function readValues(cursor: Cursor, { field, logical }: ArrayHeader, count: number): Promise<Float64Array> {
  const expected = { least: count, most: count, logical }
  const real = await readNumbers(cursor, 'values', expected)
  if (field === 'real' && real instanceof Float64Array) return real
  const { name } = cursor.source
  if (field === 'real') return withMemory(12 * count, name, () => new Float64Array(real))
  const imaginary = await readNumbers(cursor, 'imaginary parts', expected)
  const values = withMemory(32 * count, name, () => new Float64Array(2 * count))
  for (let at = 0; at < count; at++) {
    values[2 * at] = real[at]
    values[2 * at + 1] = imaginary[at]
  }
  return values
}
