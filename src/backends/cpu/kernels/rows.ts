// Copies pieces of the host's rows from a window (see ../window.ts) into the arrays that the other kernels read.
import { copyBytes } from './bytes'
import { indexAt, PACK_BYTES, rowBegin, rowEnd, seek, setValue, VALUE_BYTES } from './memory'

// The pieces of a row, as ../rows.ts numbers them. The middle three lie in the columns `left`…`right`.
const BEFORE: u32 = 1
const LOWER: u32 = 2
const DIAGONAL: u32 = 4
const UPPER: u32 = 8
const AFTER: u32 = 16
const ALL: u32 = BEFORE | LOWER | DIAGONAL | UPPER | AFTER

/** The host's value k, which is in double precision, times `scale`. */
function scaledValue(values: usize, k: usize, scale: f64): Value {
  const address = values + sizeof<Value>() * k
  return times(fromReal(scale), load<Value>(address))
}

function pieceOf(column: usize, row: usize, left: usize, right: usize): u32 {
  if (column < row) return column < left ? BEFORE : LOWER
  if (column > row) return column < right ? UPPER : AFTER
  return DIAGONAL
}

/** `seek` by linear search, which is quicker in a short row. */
function scan(columns: usize, from: usize, to: usize, column: usize): usize {
  for (let k = from; k < to; k++) if (indexAt(columns, k) >= column) return k
  return to
}

/** Copies the host's entries `from`…`to` to the positions from `at` on. If `values` is 0, it copies only their columns. */
function copyStretch(
  hostColumns: usize,
  hostValues: usize,
  from: usize,
  to: usize,
  scale: f64,
  columns: usize,
  values: usize,
  at: usize,
): void {
  if (!values) {
    for (let k = from, place = at; k < to; k++, place++) store<usize>(columns + 4 * place, indexAt(hostColumns, k))
    return
  }
  for (let k = from, place = at; k < to; k++, place++) {
    store<usize>(columns + 4 * place, indexAt(hostColumns, k))
    setValue(values, place, scaledValue(hostValues, k, scale))
  }
}

/** `copyStretch` for many rows at once: one array after the other, 16 bytes of the host's at a time. */
function copyLongStretch(
  hostColumns: usize,
  hostValues: usize,
  from: usize,
  to: usize,
  scale: f64,
  columns: usize,
  values: usize,
  at: usize,
): void {
  copyBytes(0, 0, 4 * (to - from), hostColumns + 4 * from, columns + 4 * at)
  if (!values) return
  const factor = spread(asScalar(fromReal(scale)))
  const perPack = PACK_BYTES / VALUE_BYTES
  let k = from
  let target = values + VALUE_BYTES * at
  for (; k + perPack <= to; k += perPack, target += PACK_BYTES) {
    storePack(target, packTimes(factor, v128.load(hostValues + sizeof<Value>() * k)))
  }
  if (k < to) storeValue(target, scaledValue(hostValues, k, scale))
}

/**
 * Copies these pieces of each row to `columns` and `values`, or only to `columns` if `values` is 0. If both are 0 it
 * writes each row's length instead, to the place after its own in `starts`.
 */
function copyPieces(
  begin: usize,
  end: usize,
  hostStarts: usize,
  hostColumns: usize,
  hostValues: usize,
  scale: f64,
  pieces: u32,
  left: usize,
  right: usize,
  rising: bool,
  starts: usize,
  columns: usize,
  values: usize,
): void {
  if (columns && indexAt(starts, begin) === indexAt(starts, end)) return
  for (let row = begin; row < end; row++) {
    let from = indexAt(hostStarts, row)
    let to = indexAt(hostStarts, row + 1)
    let at = columns ? rowBegin(rising, starts, row) : 0
    if (from < to && (indexAt(hostColumns, from) < left || indexAt(hostColumns, to - 1) >= right)) {
      for (let k = from; k < to; k++) {
        if (!(pieces & pieceOf(indexAt(hostColumns, k), row, left, right))) continue
        if (columns) copyStretch(hostColumns, hostValues, k, k + 1, scale, columns, values, at)
        at++
      }
    } else if (pieces & (LOWER | DIAGONAL | UPPER)) {
      // Most rows lie inside their part, and what is wanted of them is one stretch.
      if (!(pieces & UPPER)) to = scan(hostColumns, from, to, pieces & DIAGONAL ? row + 1 : row)
      if (!(pieces & LOWER)) from = scan(hostColumns, from, to, pieces & DIAGONAL ? row : row + 1)
      if (columns) copyStretch(hostColumns, hostValues, from, to, scale, columns, values, at)
      else at = to - from
    }
    if (!columns) store<usize>(starts + 4 * (row + 1), at)
  }
}

/** `copyPieces` for rows that may lie in several diagonal parts. `cuts` has the parts' bounds, from 0 up. */
export function copyRows(
  _part: usize,
  begin: usize,
  end: usize,
  hostStarts: usize,
  hostColumns: usize,
  hostValues: usize,
  scale: f64,
  pieces: u32,
  cuts: usize,
  rising: bool,
  starts: usize,
  columns: usize,
  values: usize,
): void {
  if (pieces === ALL && rising && columns) {
    // Whole rows in the host's order are a single stretch.
    const from = indexAt(hostStarts, begin)
    const to = indexAt(hostStarts, end)
    copyLongStretch(hostColumns, hostValues, from, to, scale, columns, values, indexAt(starts, begin))
    return
  }
  for (let row = begin, cut = cuts; row < end; cut += 4) {
    const left = indexAt(cut, 0)
    const right = indexAt(cut, 1)
    if (right <= row) continue
    const last = min(end, right)
    copyPieces(
      row,
      last,
      hostStarts,
      hostColumns,
      hostValues,
      scale,
      pieces,
      left,
      right,
      rising,
      starts,
      columns,
      values,
    )
    row = last
  }
}

/** Turns the lengths that `copyRows` left into rising starts. */
export function sumLengths(_part: usize, begin: usize, end: usize, starts: usize): void {
  for (let row = begin, sum: usize = 0; row < end; row++) {
    sum += indexAt(starts, row + 1)
    store<usize>(starts + 4 * (row + 1), sum)
  }
}

/** Copies the diagonal, with zeros where it is not stored. */
export function copyDiagonal(
  _part: usize,
  begin: usize,
  end: usize,
  hostStarts: usize,
  hostColumns: usize,
  hostValues: usize,
  scale: f64,
  diagonal: usize,
): void {
  for (let row = begin; row < end; row++) {
    const last = indexAt(hostStarts, row + 1)
    const k = seek(hostColumns, indexAt(hostStarts, row), last, row)
    setValue(
      diagonal,
      row,
      k < last && indexAt(hostColumns, k) === row ? scaledValue(hostValues, k, scale) : fromReal(0),
    )
  }
}

/** Turns rising `starts` into those of the same rows stored from the last to the first. */
export function reverseStarts(_part: usize, begin: usize, end: usize, starts: usize, count: usize): void {
  for (let row = begin; row < end; row++) store<usize>(starts + 4 * row, count - indexAt(starts, row))
}

/**
 * Fills the column-major blocks that `starts` and `columns` list or, if those are 0, the diagonal ones. `begin` and `end`
 * count the host's rows, and the blocks must start as zeros.
 */
export function copyBlocks(
  _part: usize,
  begin: usize,
  end: usize,
  hostStarts: usize,
  hostColumns: usize,
  hostValues: usize,
  scale: f64,
  size: usize,
  rising: bool,
  starts: usize,
  columns: usize,
  values: usize,
): void {
  for (let row = begin; row < end; row++) {
    const blockRow = row / size
    const from = starts ? rowBegin(rising, starts, blockRow) : blockRow
    const to = starts ? rowEnd(rising, starts, blockRow) : blockRow + 1
    const last = indexAt(hostStarts, row + 1)
    let k = indexAt(hostStarts, row)
    for (let block = from; block < to && k < last; block++) {
      const left = size * (starts ? indexAt(columns, block) : blockRow)
      const own = values + VALUE_BYTES * (size * size * block + row - size * blockRow)
      if (indexAt(hostColumns, k) < left) k = seek(hostColumns, k, last, left)
      for (; k < last && indexAt(hostColumns, k) < left + size; k++) {
        setValue(own, size * (indexAt(hostColumns, k) - left), scaledValue(hostValues, k, scale))
      }
    }
  }
}
