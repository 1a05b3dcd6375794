// A level 5 .mat file is made of elements: a type, a length in bytes, and the data, padded to 8 bytes.
import { Cursor } from '../binary/cursor.js'
import { type Numbers, type NumberType, sizeOf } from '../binary/types.js'
import { errorAt } from '../messages.js'

export const ARRAY = 14
export const COMPRESSED = 15

/** MATLAB stores values in the smallest type that holds them, whatever the array's class. 16 is UTF-8. */
const TYPES: Record<number, NumberType | undefined> = {
  1: 'i1',
  2: 'u1',
  3: 'i2',
  4: 'u2',
  5: 'i4',
  6: 'u4',
  7: 'f4',
  9: 'f8',
  12: 'i8',
  13: 'u8',
  16: 'u1',
}

export interface Tag {
  readonly type: number
  readonly bytes: number
  readonly padding: number
}

export async function readTag(cursor: Cursor): Promise<Tag> {
  const [word] = await cursor.numbers('u4', 1, 'variable')
  // Up to four bytes of data may share eight with their tag.
  const small = word >>> 16
  if (small > 4) throw errorAt(cursor.source, 'an element of the .mat file is damaged.')
  if (small > 0) return { type: word & 0xffff, bytes: small, padding: 4 - small }
  const [bytes] = await cursor.numbers('u4', 1, 'variable')
  return { type: word, bytes, padding: -bytes & 7 }
}

/** Reads the data of an element with `use`, and then passes what is left of it. */
export async function inside<Result>(
  cursor: Cursor,
  tag: Tag,
  use: (inner: Cursor) => Promise<Result>,
): Promise<Result> {
  const { source, order } = cursor
  cursor.require(tag.bytes, 'variable')
  const end = source.position + tag.bytes
  const result = await use(new Cursor(source.section(tag.bytes), order))
  // The last element of a file or a variable may lack its padding.
  await cursor.skip(Math.min(end + tag.padding, source.mostBytes) - source.position, 'variable')
  return result
}

export interface Expected {
  readonly least?: number
  /** How many numbers to read, if the element has more. */
  readonly most: number
  /** Old versions of MATLAB call the values of a logical sparse array doubles, but write a byte for each. */
  readonly logical?: boolean
}

export async function readNumbers(
  cursor: Cursor,
  what: string,
  { least = 0, most, logical }: Expected,
): Promise<Numbers> {
  const tag = await readTag(cursor)
  const type = logical && tag.bytes < 8 * least && TYPES[tag.type] === 'f8' ? 'u1' : TYPES[tag.type]
  if (!type) throw errorAt(cursor.source, `the ${what} have the type ${tag.type}, which is no type of numbers.`)
  const count = Math.floor(tag.bytes / sizeOf(type))
  if (count < least) throw errorAt(cursor.source, `there should be ${least} ${what}, but there are ${count}.`)
  return inside(cursor, tag, (inner) => inner.numbers(type, Math.min(count, most), what))
}
