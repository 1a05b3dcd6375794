import { FIVES, SMALLEST_EXPONENT } from './layout'

/** The address of the leading 128 bits of 5^exponent, high word first. */
export function powerOfFive(exponent: i32): usize {
  return FIVES + 16 * usize(exponent - SMALLEST_EXPONENT)
}

/** The same 32 bits in both halves of a word. */
export function twice(half: u32): u64 {
  return (u64(half) << 32) | u64(half)
}

/** The upper half of a 128-bit product. */
export function highProduct(left: u64, right: u64): u64 {
  const leftLow = left & 0xffffffff
  const rightLow = right & 0xffffffff
  const first = (left >> 32) * rightLow + ((leftLow * rightLow) >> 32)
  const second = leftLow * (right >> 32) + (first & 0xffffffff)
  return (left >> 32) * (right >> 32) + (first >> 32) + (second >> 32)
}
