// Runs of digits, many at a time. Neighbours are joined into numbers of two, four and eight digits.
import { DIGIT_MASKS, WEIGHTS } from './layout'
import { twice } from './words'

/** How many of eight bytes are digits before one is not. The sum flags those above '9', the difference below '0'. */
export function leadingDigits(bytes: u64): u32 {
  return u32(ctz(((bytes + twice(0x46464646)) | (bytes - twice(0x30303030))) & twice(0x80808080))) >> 3
}

/** The number in the first 0 to 8 bytes. */
export function joinDigits(bytes: u64, count: u32): u64 {
  // In two shifts, since one by 64 would do nothing.
  const ones = ((bytes - twice(0x30303030)) << (32 - 4 * count)) << (32 - 4 * count)
  const twos = (10 * ones + (ones >> 8)) & twice(0x00ff00ff)
  const fours = (100 * twos + (twos >> 16)) & twice(0x0000ffff)
  return (10_000 * fours + (fours >> 32)) & 0xffffffff
}

/** Bit k is set unless byte k is a digit, and so are all from bit 16 on. */
export function nonDigits(at: usize): u32 {
  // This takes '0'…'9' to the ten largest signed bytes.
  const shifted = i8x16.add(v128.load(at), v128.load(WEIGHTS))
  return ~i8x16.bitmask(i8x16.gt_s(shifted, v128.load(WEIGHTS, 16)))
}

/** The number in the 0 to 16 digits before `end`. */
export function joinRun(end: usize, count: u32): u64 {
  const halves = joinHalves(v128.and(v128.load(end - 16), v128.load(count, DIGIT_MASKS)))
  return 100_000_000 * (halves & 0xffffffff) + (halves >> 32)
}

/** The numbers in two runs of 0 to 8 digits, the first in the lower half of the result. */
export function joinPair(firstEnd: usize, firstCount: u32, secondEnd: usize, secondCount: u32): u64 {
  const bytes = v128.load64_lane(secondEnd - 8, v128.load64_zero(firstEnd - 8), 1)
  const masks = v128.load64_lane(secondCount, v128.load64_zero(firstCount, DIGIT_MASKS + 8), 1, DIGIT_MASKS + 8)
  return joinHalves(v128.and(bytes, masks))
}

function joinHalves(ones: v128): u64 {
  const twos = i16x8.shr_u(i16x8.mul(ones, v128.load(WEIGHTS, 32)), 8)
  const fours = i32x4.dot_i16x8_s(twos, v128.load(WEIGHTS, 48))
  return i64x2.extract_lane(i32x4.dot_i16x8_s(i16x8.narrow_i32x4_s(fours, fours), v128.load(WEIGHTS, 64)), 0)
}
