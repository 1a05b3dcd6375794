// Scales a matrix on the pattern in hand by its diagonal, and finds partners for the zeros on that.
import { Ints, List, NONE } from '../../runtime/kernels/arrays'
import { colIdx, rowPtr } from './graph'

/** As in ../symbolic/tree.ts. */
const ALL = -2
/** The entries of a row in which a zero looks for another partner. All of a dense row's could take quadratic time. */
const MOST_SEARCHED = 64

let values = changetype<List<f64>>(0)
let complex = false
let constant: f64 = 1
/** The least size of a good pivot. */
let good: f64 = 0

/** The matrix is `factor` times these. */
export function setValues(entries: List<f64>, width: i32, factor: f64, goodPivot: f64): void {
  values = entries
  complex = width === 2
  constant = factor
  good = goodPivot
}

/** The magnitude of entry k. For a complex entry, that of its larger part serves. */
function sizeAt(k: i32): f64 {
  return constant * (complex ? max(abs(values[2 * k]), abs(values[2 * k + 1])) : abs(values[k]))
}

/** The symmetric scaling that gives a diagonal of ones. A row with a zero there gets 0. */
export function scaleDiagonal(begin: i32, end: i32, scale: List<f64>): void {
  for (let row = begin; row < end; row++) {
    let size: f64 = 0
    for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to && colIdx[k] <= row; k++)
      if (colIdx[k] === row) size = sizeAt(k)
    scale[row] = size > 0 ? 1 / sqrt(size) : 0
  }
}

/** The size of entry k in a scaled column, or 0 if that column has a zero on the diagonal. */
function strengthAt(k: i32, scale: List<f64>, partners: Ints): f64 {
  return partners[colIdx[k]] === NONE ? sizeAt(k) * scale[colIdx[k]] : 0
}

/** Gives a scaled zero the free column that it is most strongly coupled to, up to entry `to`, if that makes a good partner. */
function takeFree(zero: i32, to: i32, scale: List<f64>, partners: Ints, takenBy: Ints): bool {
  let partner = NONE
  let largest: f64 = 0
  for (let k = rowPtr[zero]; k < to; k++) {
    const size = strengthAt(k, scale, partners)
    if (size <= largest || takenBy[colIdx[k]] !== NONE) continue
    largest = size
    partner = colIdx[k]
  }
  if (largest * scale[zero] < good) return false
  partners[zero] = partner
  takenBy[partner] = zero
  return true
}

/** Gives a zero the partner of one that can take another. */
function takeOver(zero: i32, scale: List<f64>, partners: Ints, takenBy: Ints): bool {
  for (let k = rowPtr[zero], to = rowPtr[zero + 1]; k < to; k++) {
    if (strengthAt(k, scale, partners) * scale[zero] < good) continue
    const holder = takenBy[colIdx[k]]
    if (!takeFree(holder, min(rowPtr[holder + 1], rowPtr[holder] + MOST_SEARCHED), scale, partners, takenBy)) continue
    partners[zero] = colIdx[k]
    takenBy[colIdx[k]] = zero
    return true
  }
  return false
}

/**
 * Scales the row of each zero to a largest entry of 1 in the other columns, and gives it one of those as its partner. `counts`
 * has the zeros, and those of them that found no good one.
 */
export function findPartners(
  begin: i32,
  end: i32,
  scale: List<f64>,
  partners: Ints,
  takenBy: Ints,
  counts: Ints,
): bool {
  for (let row = begin; row < end; row++) {
    if (scale[row] > 0) continue
    const to = rowPtr[row + 1]
    let largest: f64 = 0
    for (let k = rowPtr[row]; k < to; k++) largest = max(largest, strengthAt(k, scale, partners))
    if (largest === 0) return false
    scale[row] = 1 / largest
    partners[row] = ALL
    if (!takeFree(row, to, scale, partners, takenBy) && !takeOver(row, scale, partners, takenBy)) counts[1]++
    counts[0]++
  }
  return true
}

/** Whether no entry is so large that a pivot of 1 would be a poor one, and each partner is coupled back to its zero. */
export function suitsDiagonal(begin: i32, end: i32, scale: List<f64>, takenBy: Ints): bool {
  for (let row = begin; row < end; row++) {
    const limit = 1 / (good * scale[row])
    const zero = takenBy[row]
    let back: f64 = 0
    for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) {
      const size = sizeAt(k) * scale[colIdx[k]]
      if (size > limit) return false
      if (colIdx[k] === zero) back = size
    }
    if (zero !== NONE && back * scale[row] < 0.5 * good) return false
  }
  return true
}
