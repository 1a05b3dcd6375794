// PETSc's binary files: big-endian objects, one after another. A matrix is its class, rows, columns and entries, each
// row's length, the column indices and the values. A vector is its class, its length and the values.
import { type Field, lengthOf, widthOf } from '../sparse/types.js'
import { Cursor } from './binary/cursor.js'
import { arrayChunks, pack } from './binary/pack.js'
import { sizeOf } from './binary/types.js'
import { checkedFinite, fromCompressed, requireDenseRoom, requireRoom } from './checks.js'
import { fromRows } from './dense.js'
import type { Contents, Data, Dense, Request, Writer } from './format.js'
import type { ByteSource, Stored } from './io/source.js'
import { errorAt } from './messages.js'

const MATRIX = 1211216
const VECTOR = 1211214
const CLASSES = { first: 1211200, last: 1211299 }
/** In place of the number of entries: all values follow, row after row. */
const DENSE = -1

/** The shortest first, since a longer one may end just where a later object does. Complex singles look like doubles. */
const SCALARS = [
  { field: 'real', type: 'f4' },
  { field: 'real', type: 'f8' },
  { field: 'complex', type: 'f8' },
] as const

export async function read(source: ByteSource, request: Request): Promise<Contents> {
  const integer = (await source.peek(4)).readInt32BE() === 0 ? 'i8' : 'i4'
  const objects = new Objects(await source.stored(), integer)
  if ((await objects.integerAt(0)) === VECTOR) return { main: await objects.vectors() }
  const main = await objects.matrix(request)
  // Further vectors of other lengths hold such things as the names of options.
  const rhs = (await objects.hasVector(main.rows)) ? await objects.vector() : undefined
  const guess = rhs && (await objects.hasVector(main.cols)) ? await objects.vector() : undefined
  return { main, rhs, guess }
}

class Objects {
  private readonly source: ByteSource
  private readonly cursor: Cursor
  /** What the values may yet be. One build of PETSc wrote them all. */
  private scalars: readonly (typeof SCALARS)[number][] = SCALARS

  constructor(
    private readonly file: Stored,
    private readonly integer: 'i4' | 'i8',
  ) {
    this.source = file.part(0)
    this.cursor = new Cursor(this.source, 'big')
  }

  /** The integer at an offset, or undefined past the end. */
  async integerAt(offset: number): Promise<number | undefined> {
    if (offset + sizeOf(this.integer) > this.file.length) return undefined
    return (await new Cursor(this.file.part(offset), 'big').numbers(this.integer, 1, 'header'))[0]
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
      return checkedFinite(
        await fromRows({ rows, cols, ...(await this.values(rows * cols)) }, source, source.pacer),
        source,
      )
    }
    const entries = await cursor.size(integer, 'entries')
    cursor.require(sizeOf(integer) * (rows + entries), 'indices')
    requireRoom({ rows, cols, entries, field: 'real' }, source, request)
    const lengths = await cursor.numbers(integer, rows, 'row lengths')
    const starts = new Float64Array(rows + 1)
    for (let row = 0; row < rows; row++) starts[row + 1] = starts[row] + lengths[row]
    const indices = await cursor.numbers(integer, entries, 'column indices')
    return fromCompressed({ by: 'row', rows, cols, starts, indices, ...(await this.values(entries)) }, source)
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

  /** The file does not say what its values are. It shows in where the next object, or the end, falls. */
  private async values(count: number): Promise<{ field: Field; values: Float64Array }> {
    for (const scalar of this.scalars) {
      const { field, type } = scalar
      const end = this.source.position + count * widthOf(field) * sizeOf(type)
      const next = (await this.integerAt(end)) ?? 0
      if (end === this.file.length || (next >= CLASSES.first && next <= CLASSES.last)) {
        if (count > 0) this.scalars = [scalar]
        return { field, values: await this.cursor.doubles(type, count * widthOf(field), 'values') }
      }
    }
    throw errorAt(
      this.source,
      `the file is cut off, or its ${count} values are not real or complex doubles or real singles.`,
    )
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
