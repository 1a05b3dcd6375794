// Each part builds rows on a tray of its own: a record of integers and addresses, in the order of `layTray` in ../rows.ts.
// A row is summed in an accumulator, which has `marks` (each column's slot, or 0), `keys` (each slot's column) and `sums`
// (each slot's block of values). Slots count from 1. Marks and sums are zero between rows.
import { int, put, setInt, skip, value } from './arrays'

const TRAY_BYTES: usize = 64

/** How many entries the tray holds, or −1 once they have outgrown it. */
const FILLED = 0
/** How many entries it has room for, and how many values each accumulator has. */
const ROOM = 1
const ROWS = 2
const LENGTHS = 3
const COLUMNS = 4
const VALUES = 5
/** The accumulator whose rows are emitted, and one for a product on the way. */
export const OUTER = 6
export const INNER = 9

export function trayOf(trays: usize, part: i32): usize {
  const tray = trays + TRAY_BYTES * <usize>part
  setInt(tray, FILLED, 0)
  setInt(tray, ROWS, 0)
  return tray
}

export function marksOf(tray: usize, accumulator: i32): usize {
  return <usize>int(tray, accumulator)
}

export function keysOf(tray: usize, accumulator: i32): usize {
  return <usize>int(tray, accumulator + 1)
}

export function sumsOf(tray: usize, accumulator: i32): usize {
  return <usize>int(tray, accumulator + 2)
}

/** How many slots of `area` values an accumulator has. */
export function slotsOf(tray: usize, area: i32): i32 {
  return int(tray, ROOM) / area
}

export function overflow(tray: usize): void {
  setInt(tray, FILLED, -1)
}

/** A column's slot, which is `next` if it had none. Whether it had is not predictable, so nothing branches on it. */
export function claim(marks: usize, keys: usize, column: i32, next: i32): i32 {
  const held = int(marks, column)
  const slot = held | (next & -(<i32>(held === 0)))
  setInt(marks, column, slot)
  setInt(keys, next, column)
  return slot
}

/** Shell's sort of keys 1…`next`, which for a short row is insertion. */
function sortKeys(keys: usize, next: i32): void {
  let gap = 1
  while (gap < next / 16) gap = 3 * gap + 1
  for (; gap > 0; gap /= 3) {
    for (let from = 1 + gap; from < next; from++) {
      const key = int(keys, from)
      let to = from
      for (; to > gap && int(keys, to - gap) > key; to -= gap) setInt(keys, to, int(keys, to - gap))
      setInt(keys, to, key)
    }
  }
}

/** Moves the outer accumulator's blocks of `height` by `width` to the tray's rows. Returns whether they fitted. */
export function emit(tray: usize, next: i32, height: i32, width: i32): bool {
  const marks = marksOf(tray, OUTER)
  const keys = keysOf(tray, OUTER)
  const sums = sumsOf(tray, OUTER)
  const length = (next - 1) * width
  const first = int(tray, FILLED)
  if (first + height * length > int(tray, ROOM)) {
    overflow(tray)
    return false
  }
  sortKeys(keys, next)
  const columns = <usize>int(tray, COLUMNS)
  const values = <usize>int(tray, VALUES)
  for (let rank = 1; rank < next; rank++) {
    const column = int(keys, rank)
    const block = skip(sums, height * width * int(marks, column))
    setInt(marks, column, 0)
    for (let i = 0; i < height; i++) {
      for (let j = 0, at = first + i * length + (rank - 1) * width; j < width; j++, at++) {
        setInt(columns, at, column + j)
        put(values, at, value(block, i * width + j))
        put(block, i * width + j, fromReal(0))
      }
    }
  }
  for (let i = 0; i < height; i++) setInt(<usize>int(tray, LENGTHS), int(tray, ROWS) + i, length)
  setInt(tray, ROWS, int(tray, ROWS) + height)
  setInt(tray, FILLED, first + height * length)
  return true
}
