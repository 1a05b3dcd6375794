// Scans lines of up to two indices, then values. It takes only plain lines and never fails: it stops in front of
// anything else, and the host, which knows every spelling and every message, reads that one line.
//
// The text must end in a line break, which stops every loop here, and have eight readable bytes after it.

import { nearestDouble } from './decimal'
import { BATCH, INDICES, TENS, VALUES } from './layout'
import { twice } from './words'

const TAB: u32 = 0x09
const LF: u32 = 0x0a
const CR: u32 = 0x0d
const SPACE: u32 = 0x20
const PLUS: u32 = 0x2b
const MINUS: u32 = 0x2d
const ZERO: u32 = 0x30
const LOWER_D: u32 = 0x64
const LOWER_E: u32 = 0x65
const LOWER_CASE_BIT: u32 = 0x20

/** An address that holds zeros, where every step fails again, and so the line's end is not found. */
const FAILED: usize = 0

/** Below this, one more digit still fits in 64 bits. */
const ROOM_FOR_ONE: u64 = 1_000_000_000_000_000_000

/** Where the token that was read last ends. */
let tokenEnd: usize = 0

/**
 * Takes at most `limit` lines from begin…end, with indices in 1…rows and 1…cols, into the output area of `part`. That
 * then begins with how many it took, and with where the first line that it did not take begins.
 */
export function scan(
  part: usize,
  begin: usize,
  end: usize,
  areas: usize,
  areaBytes: usize,
  limit: i32,
  indexCount: i32,
  valueCount: i32,
  rows: u32,
  cols: u32,
  separator: u32,
  decimalMark: u32,
): void {
  const area = areas + part * areaBytes
  let records = 0
  let at = begin
  for (; records < limit && at < end; records++) {
    const indices = area + INDICES + 4 * usize(records)
    const values = area + VALUES + 8 * usize(records * valueCount)
    let next = skipBlanks(at)
    if (indexCount > 0) next = scanIndex(next, indices, rows)
    if (indexCount > 1) next = scanIndex(skipSeparator(next, separator), indices + 4 * BATCH, cols)
    for (let field = 0; field < valueCount; field++) {
      if (field + indexCount > 0) next = skipSeparator(next, separator)
      const value = readValue(next, decimalMark)
      store<f64>(values + 8 * usize(field), value)
      next = Number.isNaN(value) ? FAILED : tokenEnd
    }
    next = skipBlanks(next)
    const lineBreak = byteAt(next++)
    if (lineBreak !== LF && lineBreak !== CR) break
    at = lineBreak === CR && next < end && byteAt(next) === LF ? next + 1 : next
  }
  store<u32>(area, records)
  store<u32>(area, at, 4)
}

/** Where the next field begins. */
function skipSeparator(begin: usize, separator: u32): usize {
  const at = skipBlanks(begin)
  if (separator === SPACE) return at === begin ? FAILED : at
  return byteAt(at) === separator ? skipBlanks(at + 1) : FAILED
}

/** Stores a run of digits as an index from 0, and returns where it ends. */
function scanIndex(begin: usize, target: usize, extent: u32): usize {
  const bytes = load<u64>(begin)
  const count = leadingDigits(bytes)
  let at = begin + count
  let index = joinDigits(bytes, count)
  if (count === 8) for (let digit = digitAt(at); digit < 10; digit = digitAt(++at)) index = 10 * index + digit
  store<i32>(target, i32(index - 1))
  // More than 19 digits may have wrapped.
  return index - 1 < u64(extent) && at - begin <= 19 ? at : FAILED
}

/** A decimal number, or NaN to leave it to the host. */
function readValue(begin: usize, decimalMark: u32): f64 {
  const sign = byteAt(begin)
  const first = begin + usize(sign === MINUS) + usize(sign === PLUS)
  let at = first
  // The number is digits × 10^exponent, or a little more if any of the digits past the 19th is not zero.
  let digits: u64 = 0
  let exponent = 0
  let dropped: u32 = 0

  for (let digit = digitAt(at); digit < 10; digit = digitAt(++at)) {
    if (digits < ROOM_FOR_ONE) {
      digits = 10 * digits + digit
    } else {
      dropped |= digit
      exponent++
    }
  }
  if (byteAt(at) === decimalMark) {
    if (at === first && digitAt(at + 1) >= 10) return f64.NaN
    at++
    for (let count: u32 = 8; count === 8; at += count) {
      const bytes = load<u64>(at)
      count = leadingDigits(bytes)
      if (digits >= powerOfTen(19 - count)) break
      digits = powerOfTen(count) * digits + joinDigits(bytes, count)
      exponent -= count
    }
    for (let digit = digitAt(at); digit < 10; digit = digitAt(++at)) {
      if (digits < ROOM_FOR_ONE) {
        digits = 10 * digits + digit
        exponent--
      } else {
        dropped |= digit
      }
    }
  }
  if (at === first) return f64.NaN

  const letter = byteAt(at) | LOWER_CASE_BIT
  if (letter === LOWER_E || letter === LOWER_D) {
    const exponentSign = byteAt(++at)
    at += usize(exponentSign === MINUS) + usize(exponentSign === PLUS)
    const firstDigit = at
    let written = 0
    for (let digit = digitAt(at); digit < 10; digit = digitAt(++at)) written = 10 * written + digit
    if (at === firstDigit || at - firstDigit > 8) return f64.NaN
    exponent += exponentSign === MINUS ? -written : written
  }
  tokenEnd = at

  const magnitude = digits === 0 || exponent === 0 ? f64(digits) : nearestDouble(digits, exponent)
  if (dropped !== 0 && magnitude !== nearestDouble(digits + 1, exponent)) return f64.NaN
  // Signs come in no order, so a branch on them would often be mispredicted.
  return reinterpret<f64>(reinterpret<u64>(magnitude) | (u64(sign === MINUS) << 63))
}

function byteAt(at: usize): u32 {
  return load<u8>(at)
}

/** 10 or more for anything but a digit. */
function digitAt(at: usize): u32 {
  return byteAt(at) - ZERO
}

function skipBlanks(begin: usize): usize {
  let at = begin
  while (byteAt(at) === SPACE || byteAt(at) === TAB) at++
  return at
}

function powerOfTen(exponent: u32): u64 {
  return load<u64>(8 * exponent, TENS)
}

/** How many of eight bytes are digits before one is not. The sum flags those above '9', the difference below '0'. */
function leadingDigits(bytes: u64): u32 {
  return u32(ctz(((bytes + twice(0x46464646)) | (bytes - twice(0x30303030))) & twice(0x80808080))) >> 3
}

/** The number in the first 0 to 8 bytes: neighbours are joined into numbers of two, four and eight digits. */
function joinDigits(bytes: u64, count: u32): u64 {
  // In two shifts, since one by 64 would do nothing.
  const ones = ((bytes - twice(0x30303030)) << (32 - 4 * count)) << (32 - 4 * count)
  const twos = (10 * ones + (ones >> 8)) & twice(0x00ff00ff)
  const fours = (100 * twos + (twos >> 16)) & twice(0x0000ffff)
  return (10_000 * fours + (fours >> 32)) & 0xffffffff
}
