// Prints lines of up to two indices, then values, each spelled as JavaScript spells it, but for the sign of −0.
//
// It stores whole words, and so overwrites up to 48 bytes past the end of the text.
import { DIGITS } from './layout'
import { shortestDigits, shortestExponent } from './shortest'
import { twice } from './words'

const LF: u8 = 0x0a
const PLUS: u8 = 0x2b
const MINUS: u8 = 0x2d
const POINT: u8 = 0x2e
const ZERO: u8 = 0x30
const LOWER_E: u8 = 0x65
const EIGHT_DIGITS: u64 = 100_000_000

/** Indices count from 0 and lie column after column; values lie record after record. Returns where the text ends. */
export function print(
  text: usize,
  records: usize,
  indices: usize,
  indexCount: usize,
  values: usize,
  valueCount: usize,
  separator: u8,
): usize {
  let at = text
  for (let record: usize = 0; record < records; record++) {
    for (let column: usize = 0; column < indexCount; column++) {
      at = printWhole(at, load<u32>(indices + 4 * (column * records + record)) + 1)
      store<u8>(at++, separator)
    }
    for (let column: usize = 0; column < valueCount; column++) {
      at = printValue(at, load<f64>(values + 8 * (record * valueCount + column)))
      store<u8>(at++, separator)
    }
    store<u8>(at - 1, LF)
  }
  return at
}

function printValue(begin: usize, value: f64): usize {
  store<u8>(begin, MINUS)
  const at = begin + usize(reinterpret<u64>(value) >> 63)
  const size = abs(value)
  if (size < 1e9 && size === floor(size)) return printWhole(at, u32(size))
  if (!Number.isFinite(size)) {
    // "inf" or "nan", which C and NumPy read.
    store<u32>(at, size > 0 ? 0x666e69 : 0x6e616e)
    return at + 3
  }
  const digits = shortestDigits(reinterpret<u64>(size))
  const upper = digits / EIGHT_DIGITS
  store<u8>(DIGITS, ZERO + u8(upper / EIGHT_DIGITS))
  store<u64>(DIGITS + 1, splitDigits(u32(upper % EIGHT_DIGITS)) + twice(0x30303030))
  store<u64>(DIGITS + 9, splitDigits(u32(digits % EIGHT_DIGITS)) + twice(0x30303030))
  let first = DIGITS
  let last = DIGITS + 17
  while (load<u8>(first) === ZERO) first++
  const point = i32(last - first) + shortestExponent
  while (load<u8>(last - 1) === ZERO) last--
  return placePoint(at, first, i32(last - first), point)
}

/** Prints 0.digits × 10^point. */
function placePoint(begin: usize, digits: usize, count: i32, point: i32): usize {
  if (point > 21 || point <= -6) {
    const at = pointAfter(begin, digits, count, 1)
    store<u8>(at, LOWER_E)
    store<u8>(at + 1, point > 0 ? PLUS : MINUS)
    return printWhole(at + 2, abs(point - 1))
  }
  if (point > 0) return pointAfter(begin, digits, count, point)
  store<u64>(begin, twice(0x30303030))
  store<u8>(begin + 1, POINT)
  copyDigits(begin + 2 - point, digits)
  return begin + 2 - point + count
}

/** Prints the digits with a point after the first `whole`, or padded with zeros to that many. */
function pointAfter(begin: usize, digits: usize, count: i32, whole: i32): usize {
  copyDigits(begin, digits)
  if (count <= whole) {
    for (let at = count; at < whole; at++) store<u8>(begin + at, ZERO)
    return begin + whole
  }
  store<u8>(begin + whole, POINT)
  copyDigits(begin + whole + 1, digits + whole)
  return begin + count + 1
}

function copyDigits(to: usize, from: usize): void {
  v128.store(to, v128.load(from))
  store<u8>(to, load<u8>(from, 16), 16)
}

function printWhole(begin: usize, whole: u32): usize {
  const upper = whole / u32(EIGHT_DIGITS)
  if (upper === 0) return printShort(begin, whole)
  const at = printShort(begin, upper)
  store<u64>(at, splitDigits(whole % u32(EIGHT_DIGITS)) + twice(0x30303030))
  return at + 8
}

/** For a number below 10⁸. */
function printShort(begin: usize, whole: u32): usize {
  const digits = splitDigits(whole)
  const zeros = min(ctz(digits) >> 3, 7)
  store<u64>(begin, (digits + twice(0x30303030)) >> (8 * zeros))
  return begin + 8 - usize(zeros)
}

/** A digit a byte, the leading one lowest: halves of four digits are cut into twos, and those into ones. */
function splitDigits(whole: u32): u64 {
  const fours = u64(whole / 10_000) | (u64(whole % 10_000) << 32)
  const hundreds = ((fours * 10486) >> 20) & twice(0x7f)
  const twos = hundreds | ((fours - 100 * hundreds) << 16)
  const tens = ((twos * 103) >> 10) & twice(0x000f000f)
  return tens | ((twos - 10 * tens) << 8)
}
