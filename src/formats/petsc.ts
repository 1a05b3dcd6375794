// PETSc's binary files: big-endian objects, one after another. A matrix is its class, rows, columns and entries, each
// row's length, the column indices and the values. A vector is its class, its length and the values.
import { startsOf } from '../sparse/distributed/partition.js'
import { type Field, lengthOf, widthOf } from '../sparse/types.js'
import { Cursor } from './binary/cursor.js'
import { arrayChunks, pack } from './binary/pack.js'
import { type Listed, refuseComplexSingles, refuseCut, SAMPLE, SCALAR_TYPES } from './binary/scalars.js'
import { sizeOf } from './binary/types.js'
import { checkedFinite, fromCompressed, requireDenseRoom, requireRoom } from './checks.js'
import { fromRows } from './dense.js'
import type { Contents, Data, Dense, Hints, Request, Scalar, Writer } from './format.js'
import { type ByteSource, type Stored, storedFrom } from './io/source.js'
import { errorAt } from './messages.js'

export const MATRIX = 1211216
const VECTOR = 1211214
const CLASSES = { first: 1211200, last: 1211299 }
/** In place of the number of entries: all values follow, row after row. */
const DENSE = -1

/** The shortest first, since a longer one may end just where a later object does. Complex singles are as long as doubles. */
const BY_LENGTH = ['single', 'double', 'complex'] as const

export async function read(source: ByteSource, request: Request): Promise<Contents> {
  const integer = await integerTypeOf(source)
  const objects = new Objects(await source.stored(), integer, request)
  if ((await objects.integerAt(0)) === VECTOR) return { main: await objects.vectors() }
  const main = await objects.matrix(request)
  // Further vectors of other lengths hold such things as the names of options.
  const rhs = (await objects.hasVector(main.rows)) ? await objects.vector() : undefined
  const guess = rhs && (await objects.hasVector(main.cols)) ? await objects.vector() : undefined
  return { main, rhs, guess }
}

export async function integerTypeOf(source: ByteSource): Promise<'i4' | 'i8'> {
  return (await source.peek(4)).readInt32BE() === 0 ? 'i8' : 'i4'
}

export class Objects {
  private readonly source: ByteSource
  private readonly cursor: Cursor
  /** Once it is known, it holds for all objects: one build of PETSc wrote them. */
  private scalar: 'auto' | Scalar

  constructor(
    private readonly file: Stored,
    private readonly integer: 'i4' | 'i8',
    { scalar = 'auto' }: Hints,
  ) {
    this.scalar = scalar
    this.source = file.part(0)
    this.cursor = new Cursor(this.source, 'big')
  }

  /** The integer at an offset, or undefined past the end. */
  async integerAt(offset: number): Promise<number | undefined> {
    if (offset + sizeOf(this.integer) > this.file.length) return undefined
    return (await this.at(offset).numbers(this.integer, 1, 'header'))[0]
  }

  /** The objects from an offset on. */
  from(offset: number): Objects {
    return new Objects(storedFrom(this.file, offset), this.integer, { scalar: this.scalar })
  }

  async hasVector(length: number): Promise<boolean> {
    const { position } = this.source
    if ((await this.integerAt(position)) !== VECTOR) return false
    return ((await this.integerAt(position + sizeOf(this.integer))) ?? length) === length
  }

  async matrix(request: Request): Promise<Data> {
    const { source, cursor, integer } = this
    await cursor.skip(sizeOf(integer), 'header')
    const rows = await cursor.size(integer, 'rows')
    const cols = await cursor.size(integer, 'columns')
    if ((await this.integerAt(source.position)) === DENSE) {
      await cursor.skip(sizeOf(integer), 'header')
      requireDenseRoom({ rows, cols, field: 'real' }, cursor, sizeOf('f4'))
      const byRows = { rows, cols, ...(await this.values(rows * cols)) }
      return checkedFinite(await fromRows(byRows, source, source.pacer), source)
    }
    const entries = await cursor.size(integer, 'entries')
    cursor.require(sizeOf(integer) * (rows + entries), 'indices')
    requireRoom({ rows, cols, entries, field: 'real' }, source, request)
    const starts = startsOf(await cursor.numbers(integer, rows, 'row lengths'))
    const indices = await cursor.numbers(integer, entries, 'column indices')
    return fromCompressed({ by: 'row', rows, cols, starts, indices, ...(await this.values(entries, rows)) }, source)
  }

  async vector(): Promise<Dense> {
    await this.cursor.skip(sizeOf(this.integer), 'header')
    const rows = await this.cursor.size(this.integer, 'values')
    return checkedFinite({ rows, cols: 1, ...(await this.values(rows)) }, this.source)
  }

  /** The vectors of one length that come next, as columns. */
  async vectors(): Promise<Dense> {
    const first = await this.vector()
    const all = [first]
    while (first.rows > 0 && (await this.hasVector(first.rows))) all.push(await this.vector())
    if (all.length === 1) return first
    const values = new Float64Array(all.length * first.values.length)
    for (const [column, vector] of all.entries()) values.set(vector.values, column * first.values.length)
    return { ...first, cols: all.length, values }
  }

  private async values(count: number, sparseRows?: number): Promise<{ field: Field; values: Float64Array }> {
    const { field, type } = await this.scalarsAt(this.source.position, count, sparseRows)
    return { field, values: await this.cursor.doubles(type, count * widthOf(field), 'values') }
  }

  /**
   * The file does not say what its values are. It shows in where the next object, or the end, falls.
   * `sparseRows` is given for those of the sparse matrix with which the file begins.
   */
  async scalarsAt(offset: number, count: number, sparseRows?: number): Promise<(typeof SCALAR_TYPES)[Scalar]> {
    const candidates = this.scalar === 'auto' ? BY_LENGTH : [this.scalar]
    for (const scalar of candidates) {
      const { field, type } = SCALAR_TYPES[scalar]
      const end = offset + count * widthOf(field) * sizeOf(type)
      const next = (await this.integerAt(end)) ?? 0
      if (end !== this.file.length && (next < CLASSES.first || next > CLASSES.last)) continue
      if (this.scalar === 'auto' && field === 'real') {
        const values = await this.at(offset).doubles(type, Math.min(count, sparseRows ? SAMPLE : count), 'values')
        if (scalar === 'double') refuseComplexSingles(this.source, values)
        if (end === this.file.length) {
          const listed = sparseRows ? await this.firstRows(sparseRows, values.length) : undefined
          refuseCut(this.source, scalar, values, listed)
        }
      }
      if (count > 0) this.scalar = scalar
      return SCALAR_TYPES[scalar]
    }
    const nouns = candidates.map((scalar) => SCALAR_TYPES[scalar].noun).join(' or ')
    throw errorAt(this.source, `the file is cut off, or its ${count} values are not ${nouns}.`)
  }

  /** A cursor of its own, from an offset on. */
  at(offset: number): Cursor {
    return new Cursor(this.file.part(offset), 'big')
  }

  private async firstRows(rows: number, entries: number): Promise<Listed> {
    const word = sizeOf(this.integer)
    return {
      starts: startsOf(await this.at(4 * word).numbers(this.integer, Math.min(rows, SAMPLE), 'row lengths')),
      indices: await this.at((4 + rows) * word).numbers(this.integer, entries, 'column indices'),
    }
  }
}

export const writer: Writer = {
  *vectors(columns) {
    for (const column of columns) {
      yield pack('big', ['i4', VECTOR, lengthOf(column)])
      yield* arrayChunks('big', column.values)
    }
  },

  *matrix({ rows, cols, rowPtr, colIdx, values }, { rhs }) {
    yield pack('big', ['i4', MATRIX, rows, cols, colIdx.length])
    const lengths = rowPtr.subarray(1).map((end, row) => end - rowPtr[row])
    for (const array of [lengths, colIdx, values]) yield* arrayChunks('big', array)
    if (rhs) yield* writer.vectors(rhs)
  },
}
