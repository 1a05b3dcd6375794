// Adds up a tile of a front: rows `top`…`bottom` of the strip that starts at a column. What is above the diagonal is never read.
import { fetch } from './far'
import {
  below,
  belowOf,
  columns,
  first,
  front,
  inUpdate,
  positionOf,
  positionsOf,
  rowOf,
  rowsBelow,
  split,
} from './front'
import { Slot, STRIP } from './layout'
import { array, int, ownRoom, setInt, sides, smallRoom, sourceRoom, updateOf } from './plan'
import { addEntry, COLUMN, padded, REAL, ROWS, rowAt, storeEntry, VALUE } from './slivers'

/** The front for which `ownRoom` maps each place in the order to its row of the front. */
let mapped = -1

export function forgetRows(): void {
  mapped = -1
}

/** Puts the matrix's own entries into a tile of zeros. */
export function placeEntries(side: i32, column: i32, width: i32, top: i32, bottom: i32, tile: usize): void {
  if (mapped !== front) {
    for (let at = 0; at < columns; at++) setInt(ownRoom, first + at, at)
    for (let at = 0; at < below; at++) setInt(ownRoom, int(rowsBelow, at), split + at)
    mapped = front
  }
  const starts = array(Slot.EntryStart)
  const places = array(Slot.EntryRows)
  const values = array(Slot.EntryValues)
  for (let j = 0; j < width; j++) {
    const list = sides * (first + column + j) + side
    for (let k = int(starts, list), end = int(starts, list + 1); k < end; k++) {
      const row = int(ownRoom, int(places, k))
      if (row >= top && row < bottom)
        storeEntry(tile + rowAt(row - top, width) + COLUMN * j, loadValue(values + VALUE * k))
    }
  }
}

export function addChildren(side: i32, column: i32, width: i32, top: i32, bottom: i32, tile: usize): void {
  const starts = array(Slot.ChildStart)
  for (let at = int(starts, front), end = int(starts, front + 1); at < end; at++) {
    const child = int(array(Slot.Children), at)
    const size = belowOf(child)
    const positions = positionsOf(child)
    const left = seek(positions, size, positionOf(column))
    const right = seek(positions, size, positionOf(column) + width)
    if (left === right) continue
    const high = seek(positions, size, positionOf(top))
    const low = seek(positions, size, positionOf(bottom))

    // These columns may lie in two strips of the child's update.
    for (let from = left, to = 0; from < right && max(from, high) < low; from = to) {
      const strip = from & -STRIP
      const stride = min(STRIP, size - strip)
      const start = max(from, high) & -ROWS
      const address = inUpdate(updateOf(child), size, side, strip, start)
      const source = fetch(address, VALUE * stride * (padded(low) - start), sourceRoom) + COLUMN * (from - strip)
      to = min(right, strip + STRIP)
      for (let j = from; j < to; j++) setInt(smallRoom, j - from, <i32>COLUMN * (rowOf(int(positions, j)) - column))
      for (let i = start; i < low; i += 4) {
        for (let other = 0; other < 4; other++) {
          // A row outside the tile is added to scratch space, and so discarded.
          const wanted = i + other >= high && i + other < low
          const row = wanted ? tile + rowAt(rowOf(int(positions, i + other)) - top, width) : smallRoom + 1024
          setInt(smallRoom, STRIP + other, <i32>row)
        }
        addFourRows(source + rowAt(i - start, stride), min(to, i + 4) - from)
      }
    }
  }
}

/** `smallRoom` holds the offset of each column in the tile and, after those, the addresses of the four rows. */
function addFourRows(source: usize, count: i32): void {
  const offsets = smallRoom
  const row0 = <usize>int(offsets, STRIP)
  const row1 = <usize>int(offsets, STRIP + 1)
  const row2 = <usize>int(offsets, STRIP + 2)
  const row3 = <usize>int(offsets, STRIP + 3)
  for (let j = 0, from = source; j < count; j++, from += COLUMN) {
    const offset = <usize>int(offsets, j)
    addEntry(from, row0 + offset)
    addEntry(from + REAL, row1 + offset)
    addEntry(from + 2 * REAL, row2 + offset)
    addEntry(from + 3 * REAL, row3 + offset)
  }
}

/** How many of some ascending numbers are below a limit. */
function seek(numbers: usize, count: i32, limit: i32): i32 {
  if (int(numbers, 0) >= limit) return 0
  if (int(numbers, count - 1) < limit) return count
  let low = 0
  for (let span = count; span > 1; span -= span >> 1) {
    low = select(low + (span >> 1), low, int(numbers, low + (span >> 1)) < limit)
  }
  return low + 1
}
