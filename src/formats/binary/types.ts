// Numbers in binary files. Typed arrays are little-endian wherever we run.

/** Named as NumPy names them: signed, unsigned or floating, and the bytes. Integers of 8 bytes are held as doubles. */
export const ARRAYS = {
  i1: Int8Array,
  u1: Uint8Array,
  i2: Int16Array,
  u2: Uint16Array,
  i4: Int32Array,
  u4: Uint32Array,
  i8: Float64Array,
  u8: Float64Array,
  f4: Float32Array,
  f8: Float64Array,
}

export type NumberType = keyof typeof ARRAYS
export type Numbers = (typeof ARRAYS)[NumberType]['prototype']
export type ByteOrder = 'little' | 'big'

export function sizeOf(type: NumberType): number {
  return ARRAYS[type].BYTES_PER_ELEMENT
}

export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength)
}

/** Turns each number of `size` bytes round, in place. */
export function swapped(bytes: Buffer, size: number): Buffer {
  if (size === 1) return bytes
  return size === 2 ? bytes.swap16() : size === 4 ? bytes.swap32() : bytes.swap64()
}
