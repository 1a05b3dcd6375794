// Scans lines of up to two indices and two values. It takes only plain lines and never fails: it stops in front of
// anything else, and the host, which knows every spelling and every message, reads that one line.
//
// The text must end in a line break, which stops every loop here, and have eight readable bytes after it.

import { nearestDouble } from './decimal'
import { BATCH, INDICES, VALUES } from './layout'

export { BATCH, INDICES, TEXT, VALUES } from './layout'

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

/** Below these, one or eight more digits still fit in 64 bits. */
const ROOM_FOR_ONE: u64 = 1_000_000_000_000_000_000
const ROOM_FOR_EIGHT: u64 = 100_000_000_000

/** Where the token that was read last ends. */
let tokenEnd: usize = 0

/** Where the first line that `scan` did not take begins. */
let stop: usize = 0

export function stoppedAt(): usize {
  return stop
}

/** Takes at most `limit` ≤ BATCH lines from begin…end, with indices in 1…rows and 1…cols, and returns how many. */
export function scan(
  begin: usize,
  end: usize,
  limit: i32,
  indexCount: i32,
  valueCount: i32,
  rows: u32,
  cols: u32,
  separator: u32,
  decimalMark: u32,
): i32 {
  const fieldCount = indexCount + valueCount
  let records = 0
  let at = begin
  stop = begin
  for (; records < limit && at < end; records++) {
    at = skipBlanks(at)
    for (let field = 0; field < fieldCount; field++) {
      if (field > 0) {
        if (separator === SPACE) {
          if (at === tokenEnd) return records
        } else {
          if (byteAt(at) !== separator) return records
          at = skipBlanks(at + 1)
        }
      }
      if (field < indexCount) {
        const index = readIndex(at) - 1
        if (index >= u64(field === 0 ? rows : cols)) return records
        store<i32>(INDICES + 4 * usize(field * BATCH + records), i32(index))
      } else {
        const value = readValue(at, decimalMark)
        if (Number.isNaN(value)) return records
        store<f64>(VALUES + 8 * usize(records * valueCount + field - indexCount), value)
      }
      at = skipBlanks(tokenEnd)
    }
    const lineBreak = byteAt(at++)
    if (lineBreak !== LF && lineBreak !== CR) return records
    if (lineBreak === CR && at < end && byteAt(at) === LF) at++
    stop = at
  }
  return records
}

/** A run of digits; 0, which is no index, if it is empty or so long that it may have wrapped. */
function readIndex(begin: usize): u64 {
  const bytes = load<u64>(begin)
  const count = leadingDigits(bytes)
  if (count === 0) return 0
  let at = begin + count
  let index = joinDigits(bytes, count)
  for (let digit = digitAt(at); digit < 10; digit = digitAt(++at)) index = 10 * index + digit
  tokenEnd = at
  return at - begin > 19 ? 0 : index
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
    for (at++; digits < ROOM_FOR_EIGHT && leadingDigits(load<u64>(at)) === 8; at += 8) {
      digits = 100_000_000 * digits + joinDigits(load<u64>(at), 8)
      exponent -= 8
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
    if (exponentSign === MINUS || exponentSign === PLUS) at++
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

/** The same 32 bits in both halves of a word. */
function twice(half: u32): u64 {
  return (u64(half) << 32) | u64(half)
}

/** How many of eight bytes are digits before one is not. The sum flags those above '9', the difference below '0'. */
function leadingDigits(bytes: u64): u32 {
  return u32(ctz(((bytes + twice(0x46464646)) | (bytes - twice(0x30303030))) & twice(0x80808080))) >> 3
}

/** The number in the first 1 to 8 bytes: neighbours are joined into numbers of two, four and eight digits. */
function joinDigits(bytes: u64, count: u32): u64 {
  const ones = (bytes - twice(0x30303030)) << (64 - 8 * count)
  const twos = (10 * ones + (ones >> 8)) & twice(0x00ff00ff)
  const fours = (100 * twos + (twos >> 16)) & twice(0x0000ffff)
  return (10_000 * fours + (fours >> 32)) & 0xffffffff
}
