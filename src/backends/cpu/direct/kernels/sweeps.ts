// The forward and the backward sweep, for several vectors at once. In the forward one, each front passes an update of
// the vectors to its parent, as it did of the matrix. `vectors` has three addresses for each: r, z and a work vector in
// the factor's order.
import { fetch } from './far'
import {
  below,
  belowOf,
  columns,
  enter,
  first,
  front,
  height,
  inFactor,
  positionsOf,
  rowOf,
  rowsBelow,
  split,
  widthAt,
} from './front'
import { NEXT_TASK, Slot, STRIP } from './layout'
import { array, blockRoom, double, hermitian, int, open, ownRoom, sides, sourceRoom, updateOf } from './plan'
import { addEntry, clear, copy, loadEntry, padded, rowAt, storeEntry, VALUE } from './slivers'
import { addDots, clearSums, setCoefficient, subtractColumns, sumAt, VECTOR_ROOM } from './vectors'

/** This many rows of a strip stay in the L1 cache while they are applied to all the vectors. */
const CACHED_ROWS = 32

let vectors: usize = 0
let count = 0
/** Whether r and z are in double precision, although the factor is not. */
let wide = false

/** Lanes take ranges of fronts from a list. */
export function sweep(
  part: i32,
  _begin: i32,
  rangeCount: i32,
  plan: usize,
  signals: usize,
  ranges: usize,
  table: usize,
  vectorCount: i32,
  forwards: bool,
  definite: bool,
  wider: bool,
): void {
  open(plan, part)
  wide = wider
  vectors = table
  count = vectorCount
  for (let range = atomic.add<i32>(signals + 4 * NEXT_TASK, 1); range < rangeCount; ) {
    const from = int(ranges, 2 * range)
    const to = int(ranges, 2 * range + 1)
    for (let step = 0; step < to - from; step++) {
      enter(forwards ? from + step : to - 1 - step)
      clear(ownRoom, VALUE * height * count)
      if (forwards) forward(definite)
      else backward()
    }
    range = atomic.add<i32>(signals + 4 * NEXT_TASK, 1)
  }
}

/** Where a vector has a row of the front. */
function inFront(vector: i32, row: i32): usize {
  return ownRoom + VALUE * height * vector + rowAt(row, 1)
}

function byPlace(vector: i32, place: i32): usize {
  return <usize>int(vectors, 3 * vector + 2) + VALUE * place
}

function roomOf(vector: i32): usize {
  return blockRoom + VECTOR_ROOM * vector
}

function inverseAt(place: i32): Value {
  return loadValue(array(Slot.Inverses) + VALUE * place)
}

function fetchRows(side: i32, column: i32, top: i32, rows: i32): usize {
  return fetch(inFactor(side, column, top), VALUE * widthAt(column) * rows, sourceRoom)
}

function forward(definite: bool): void {
  for (let vector = 0; vector < count; vector++) assemble(vector)
  for (let column = 0; column < columns; column += STRIP) {
    const width = widthAt(column)
    const block = fetchRows(sides - 1, column, column, padded(width))
    for (let vector = 0; vector < count; vector++) {
      // y = D⁻¹R₁ᵀb₁
      const room = roomOf(vector)
      for (let t = 0; t < width; t++) {
        setCoefficient(room, t, minus(fromReal(0), loadEntry(inFront(vector, column + t))), hermitian)
      }
      clear(inFront(vector, column), VALUE * padded(width))
      subtractColumns(block, padded(width), width, room, inFront(vector, column))
      for (let t = 0; t < width; t++) {
        const inverse = inverseAt(first + column + t)
        const y = times(inverse, loadEntry(inFront(vector, column + t)))
        setCoefficient(room, t, y, false)
        storeValue(byPlace(vector, first + column + t), definite && realPart(inverse) < 0 ? minus(fromReal(0), y) : y)
      }
    }
    // b₂ −= L₀y
    for (let top = column + padded(width); top < height; top += CACHED_ROWS) {
      const rows = min(CACHED_ROWS, height - top)
      const tile = fetchRows(0, column, top, rows)
      for (let vector = 0; vector < count; vector++)
        subtractColumns(tile, rows, width, roomOf(vector), inFront(vector, top))
    }
  }
  const bytes = VALUE * padded(below)
  for (let vector = 0; vector < count; vector++)
    copy(inFront(vector, split), <usize>updateOf(front) + bytes * vector, bytes)
}

function assemble(vector: i32): void {
  const r = <usize>int(vectors, 3 * vector)
  const own = inFront(vector, 0)
  for (let t = 0; t < columns; t++) {
    const row = int(array(Slot.RowOrder), first + t)
    const given = wide ? load<Value>(r + sizeof<Value>() * row) : loadValue(r + VALUE * row)
    storeEntry(own + rowAt(t, 1), times(fromReal(double(array(Slot.RowScale), row)), given))
  }
  const starts = array(Slot.ChildStart)
  for (let at = int(starts, front), end = int(starts, front + 1); at < end; at++) {
    const child = int(array(Slot.Children), at)
    const size = belowOf(child)
    const positions = positionsOf(child)
    const update = <usize>updateOf(child) + VALUE * padded(size) * vector
    for (let i = 0; i < size; i++) addEntry(update + rowAt(i, 1), own + rowAt(rowOf(int(positions, i)), 1))
  }
}

function backward(): void {
  for (let vector = 0; vector < count; vector++) {
    const own = inFront(vector, split)
    const x = byPlace(vector, 0)
    for (let i = 0; i < below; i++) storeEntry(own + rowAt(i, 1), loadValue(x + VALUE * int(rowsBelow, i)))
  }
  for (let column = (columns - 1) & -STRIP; column >= 0; column -= STRIP) {
    const width = widthAt(column)
    for (let vector = 0; vector < count; vector++) clearSums(roomOf(vector), width)
    for (let top = column + padded(width); top < height; top += CACHED_ROWS) {
      const rows = min(CACHED_ROWS, height - top)
      const tile = fetchRows(sides - 1, column, top, rows)
      for (let vector = 0; vector < count; vector++) addDots(tile, rows, width, inFront(vector, top), roomOf(vector))
    }
    const block = fetchRows(0, column, column, padded(width))
    for (let vector = 0; vector < count; vector++) finishStrip(vector, column, width, block)
  }
}

/** x₁ = R₀(y − D⁻¹L₁ᵀx₂), from the sums of the last product. */
function finishStrip(vector: i32, column: i32, width: i32, block: usize): void {
  const room = roomOf(vector)
  const own = inFront(vector, column)
  const x = byPlace(vector, first + column)
  for (let t = 0; t < width; t++) {
    const known = times(inverseAt(first + column + t), sumAt(room, t, hermitian))
    storeEntry(own + rowAt(t, 1), minus(loadValue(x + VALUE * t), known))
  }
  clearSums(room, width)
  addDots(block, padded(width), width, own, room)
  const z = <usize>int(vectors, 3 * vector + 1)
  for (let t = 0; t < width; t++) {
    const value = sumAt(room, t, false)
    const unknown = int(array(Slot.ColumnOrder), first + column + t)
    storeEntry(own + rowAt(t, 1), value)
    storeValue(x + VALUE * t, value)
    const unscaled = times(fromReal(double(array(Slot.ColumnScale), unknown)), value)
    if (wide) store<Value>(z + sizeof<Value>() * unknown, unscaled)
    else storeValue(z + VALUE * unknown, unscaled)
  }
}
