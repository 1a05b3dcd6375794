import { prepareToFill } from '../../runtime/huge-pages.js'
import { formatBytes } from '../../runtime/units.js'
import { withMemory } from '../../sparse/assembly/memory.js'
import { MAX_INDEX } from '../../sparse/types.js'
import type { ByteSource } from '../io/source.js'
import { errorAt } from '../messages.js'
import { ARRAYS, type ByteOrder, bytesOf, type Numbers, type NumberType, sizeOf, swapped } from './types.js'

const NUMBERS_PER_STEP = 1 << 17

/**
 * Reads a binary file. Every length is tested against the file and the machine before memory is taken on its word.
 * `what` completes "the file ends inside its …".
 */
export class Cursor {
  constructor(
    readonly source: ByteSource,
    readonly order: ByteOrder = 'little',
  ) {}

  /** Refuses a promise of more bytes than there can be. */
  require(bytes: number, what: string): void {
    if (bytes <= this.source.mostBytes - this.source.position) return
    throw errorAt(this.source, `the file ends inside its ${what}, which should take ${formatBytes(bytes)}.`)
  }

  async bytes(count: number, what: string): Promise<Buffer> {
    return bytesOf(await this.numbers('u1', count, what))
  }

  async skip(count: number, what: string): Promise<void> {
    this.require(count, what)
    const end = this.source.position + count
    await this.source.section(count).drain()
    if (this.source.position < end) throw errorAt(this.source, `the file ends inside its ${what}.`)
  }

  async numbers(type: NumberType, count: number, what: string): Promise<Numbers> {
    const size = sizeOf(type)
    this.require(size * count, what)
    const numbers = withMemory(size * count, `${this.source.name}: the ${what}`, () => new ARRAYS[type](count))
    await prepareToFill([numbers])
    for (let at = 0; at < count; at += NUMBERS_PER_STEP) {
      const step = numbers.subarray(at, at + NUMBERS_PER_STEP)
      const bytes = bytesOf(step)
      if ((await this.source.readInto(bytes)) < bytes.length) {
        throw errorAt(this.source, `the file ends inside its ${what}.`)
      }
      if (this.order === 'big') swapped(bytes, size)
      if (type === 'i8' || type === 'u8') integersToDoubles(step, type === 'i8')
    }
    return numbers
  }

  async doubles(type: NumberType, count: number, what: string): Promise<Float64Array> {
    const numbers = await this.numbers(type, count, what)
    if (numbers instanceof Float64Array) return numbers
    return withMemory((8 + sizeOf(type)) * count, `${this.source.name}: the ${what}`, () => new Float64Array(numbers))
  }

  /** One size in a header, such as the number of rows. */
  async size(type: NumberType, what: string): Promise<number> {
    const [size] = await this.numbers(type, 1, 'header')
    if (size < 0) throw errorAt(this.source, `the number of ${what} is negative: ${size}.`)
    if (size <= MAX_INDEX) return size
    throw errorAt(this.source, `there are more ${what} than the limit of ${MAX_INDEX}.`, 'too-large')
  }

  async requireEnd(what: string): Promise<void> {
    if ((await this.source.peek(1)).length > 0) throw errorAt(this.source, `the file goes on after its ${what}.`)
  }
}

function integersToDoubles(numbers: Numbers, signed: boolean): void {
  const words = new Int32Array(numbers.buffer, numbers.byteOffset, 2 * numbers.length)
  for (let at = 0; at < numbers.length; at++) {
    const high = signed ? words[2 * at + 1] : words[2 * at + 1] >>> 0
    numbers[at] = high * 2 ** 32 + (words[2 * at] >>> 0)
  }
}
