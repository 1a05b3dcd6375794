// NumPy's format: the magic, two version bytes, the header's length, the header as a Python dictionary, and the values.
import { type Field, widthOf } from '../../sparse/types.js'
import { Cursor } from '../binary/cursor.js'
import { ARRAYS, type Numbers, type NumberType, sizeOf } from '../binary/types.js'
import { checkedFinite, requireDenseRoom } from '../checks.js'
import { expectDense } from '../containers/deflate.js'
import { fromRows } from '../dense.js'
import type { Contents, Dense } from '../format.js'
import type { ByteSource } from '../io/source.js'
import { errorAt, quote } from '../messages.js'

export const MAGIC = '\x93NUMPY'

const LONGEST_HEADER = 1 << 16
const OTHER_NAMES: Record<string, NumberType | undefined> = { b1: 'u1', c8: 'f4', c16: 'f8' }

export async function read(source: ByteSource): Promise<Contents> {
  return { main: await (await NpyArray.open(source)).dense() }
}

/** An array whose header has been read, so that its shape can be judged before its values are. */
export class NpyArray {
  readonly field: Field
  readonly size: number
  /** Of each part of a value, unless the values are no numbers. */
  readonly type: NumberType | undefined
  private readonly cursor: Cursor

  private constructor(
    readonly source: ByteSource,
    private readonly dtype: string,
    readonly shape: readonly number[],
    private readonly isFortranOrder: boolean,
  ) {
    const name = dtype.slice(1)
    this.type = Object.hasOwn(ARRAYS, name)
      ? (name as NumberType)
      : Object.hasOwn(OTHER_NAMES, name)
        ? OTHER_NAMES[name]
        : undefined
    this.field = name[0] === 'c' ? 'complex' : 'real'
    this.size = shape.reduce((product, extent) => product * extent, 1)
    this.cursor = new Cursor(source, dtype[0] === '>' ? 'big' : 'little')
  }

  static async open(source: ByteSource): Promise<NpyArray> {
    const cursor = new Cursor(source)
    const preamble = await cursor.bytes(MAGIC.length + 2, 'header')
    const version = preamble[MAGIC.length]
    const [length] = await cursor.numbers(version === 1 ? 'u2' : 'u4', 1, 'header')
    if (!preamble.toString('latin1').startsWith(MAGIC) || version < 1 || version > 3 || length > LONGEST_HEADER) {
      throw errorAt(source, 'this is not the header of a .npy file of version 1, 2 or 3.')
    }
    const header = (await cursor.bytes(length, 'header')).toString('latin1')
    const dtype = /['"]descr['"]:\s*(?:['"]([^'"]*)['"]|\[)/.exec(header)
    const order = /['"]fortran_order['"]:\s*(True|False)/.exec(header)?.[1]
    const shape = /['"]shape['"]:\s*\(((?:\s*\d{1,15}L?\s*(?:,|(?=\))))*)\s*\)/.exec(header)?.[1]
    if (!dtype || !order || shape === undefined) throw errorAt(source, 'the .npy header does not describe an array.')
    return new NpyArray(source, dtype[1] ?? 'record', (shape.match(/\d+/g) ?? []).map(Number), order === 'True')
  }

  /** A short string, as bytes or as UTF-32. */
  async text(): Promise<string> {
    const [, kind, length] = /^.([SU])(\d{1,2})$/.exec(this.dtype) ?? []
    if (!kind) throw errorAt(this.source, `this should be a name, but has the type ${quote(this.dtype)}.`)
    return String.fromCharCode(...(await this.cursor.numbers(kind === 'S' ? 'u1' : 'u4', Number(length), 'values')))
  }

  /** With the last index running fastest. */
  async values(): Promise<Float64Array> {
    const values = await this.readAll((type, count) => this.cursor.doubles(type, count, 'values'))
    if (!this.isFortranOrder) return values
    // Each pass moves the axis that runs fastest to the front of those that are still reversed.
    let ordered = values
    let block = this.size
    for (const extent of this.shape.slice(0, -1)) {
      const next = new Float64Array(values.length)
      const shape = { rows: block / extent, cols: extent, field: this.field }
      const length = block * widthOf(this.field)
      for (let at = 0; at < values.length; at += length) {
        const part = { ...shape, values: ordered.subarray(at, at + length) }
        next.set((await fromRows(part, this.source, this.source.pacer)).values, at)
      }
      ordered = next
      block /= extent
    }
    return ordered
  }

  /** The same in the array's own type, where that is real. */
  async indices(): Promise<Numbers> {
    if (this.field === 'complex') throw errorAt(this.source, 'indices cannot be complex.')
    return this.isFortranOrder
      ? this.values()
      : this.readAll((type, count) => this.cursor.numbers(type, count, 'values'))
  }

  /** Refuses a shape that the file is too short for. */
  requireValues(): void {
    this.cursor.require(this.size * this.bytesEach, 'values')
  }

  /** Exempts the values from the limit on inflating. */
  expectDense(): void {
    expectDense(this.source, this.size * this.bytesEach)
  }

  async dense(): Promise<Dense> {
    const { source, shape, field } = this
    this.expectDense()
    if (shape.length > 2) throw errorAt(source, `the array has ${shape.length} dimensions, and a matrix has 2.`)
    const [rows = 1, cols = 1] = shape
    requireDenseRoom({ rows, cols, field }, this.cursor, this.bytesEach)
    const values = await this.readAll((type, count) => this.cursor.doubles(type, count, 'values'))
    const stored = { rows, cols, field, values }
    return checkedFinite(this.isFortranOrder ? stored : await fromRows(stored, source, source.pacer), source)
  }

  private get bytesEach(): number {
    return this.type ? widthOf(this.field) * sizeOf(this.type) : 0
  }

  private async readAll<Read>(read: (type: NumberType, count: number) => Promise<Read>): Promise<Read> {
    if (!this.type) {
      const advice = this.dtype.endsWith('O')
        ? 'They are pickled objects: save a sparse matrix with scipy.sparse.save_npz.'
        : 'Save them with astype(float) or astype(complex).'
      throw errorAt(this.source, `values of type ${quote(this.dtype)} are not read. ${advice}`)
    }
    const values = await read(this.type, this.size * widthOf(this.field))
    await this.cursor.requireEnd('values')
    return values
  }
}
