import { ARRAYS, type ByteOrder, bytesOf, type Numbers, type NumberType, sizeOf, swapped } from './types.js'

const NUMBERS_PER_CHUNK = 1 << 17

/** The fields of a header, in runs of one type each. */
export function pack(order: ByteOrder, ...runs: [NumberType, ...number[]][]): Buffer {
  return Buffer.concat(
    runs.map(([type, ...values]) => {
      const bytes = bytesOf(
        type === 'i8' || type === 'u8' ? BigInt64Array.from(values, BigInt) : new ARRAYS[type](values),
      )
      return order === 'big' ? swapped(bytes, sizeOf(type)) : bytes
    }),
  )
}

export function* arrayChunks(order: ByteOrder, array: Numbers): Generator<Uint8Array> {
  for (let at = 0; at < array.length; at += NUMBERS_PER_CHUNK) {
    const bytes = bytesOf(array.subarray(at, at + NUMBERS_PER_CHUNK))
    yield order === 'big' ? swapped(Buffer.from(bytes), array.BYTES_PER_ELEMENT) : bytes
  }
}
