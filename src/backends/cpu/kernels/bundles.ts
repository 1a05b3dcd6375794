// On a structured mesh, neighbouring rows have their entries at the same distances from the diagonal. Four such real rows
// form a bundle, whose values are interleaved in place so that SIMD takes two rows at a time. Bundles that follow one
// another and are alike form a run, of which only one row's columns are kept.
//
// A kernel therefore walks its rows in the order they are stored, with one pointer into the columns and one into the
// values. `codes` has two bytes for each row, which are set for the first row of a run and for a row outside any: the
// row's length, and the number of bundles in the run.
import { indexAt, PACK_BYTES, rowBegin, rowEnd, VALUE_BYTES } from './memory'

export const BUNDLE: usize = 4
/** The bytes of four values: a bundle's part of a vector, or one entry of each of its rows. */
export const BUNDLE_BYTES: usize = 2 * PACK_BYTES
/** The most that a byte of `codes` holds. A row of this length may be longer. */
export const MOST_IN_CODE: usize = 255
/** The entries that one call rearranges, between two checkpoints. */
const SLICE: usize = 1 << 16

export function lengthOf(rising: bool, row: usize, codes: usize, starts: usize): usize {
  const length = <usize>load<u8>(codes + 2 * row)
  return length < MOST_IN_CODE ? length : rowEnd(rising, starts, row) - rowBegin(rising, starts, row)
}

export function runOf(row: usize, codes: usize): usize {
  return <usize>load<u8>(codes + 2 * row + 1)
}

/** Whether the `count` columns at `later` are those at `earlier` moved by `shift`. It may read three more of each. */
function areMoved(earlier: usize, later: usize, count: usize, shift: usize): bool {
  for (let k: usize = 0; k < count; k += 4) {
    const moved = i32x4.add(v128.load(earlier + 4 * k), i32x4.splat(<i32>shift))
    const different = i32x4.bitmask(i32x4.ne(moved, v128.load(later + 4 * k)))
    if (different) return k + <usize>ctz(different) >= count
  }
  return true
}

/** Whether the four rows stored from `row` on have `length` entries each, at the same distances from the diagonal. */
function isBundle(rising: bool, row: usize, length: usize, starts: usize, columns: usize): bool {
  const step: usize = rising ? 1 : -1
  const first = rowBegin(rising, starts, row)
  for (let other: usize = 1; other < BUNDLE; other++) {
    if (rowEnd(rising, starts, row + step * other) !== first + length * (other + 1)) return false
  }
  return areMoved(columns + 4 * first, columns + 4 * (first + length), (BUNDLE - 1) * length, step)
}

/**
 * Whether a row has an entry two or three places from the diagonal. A sweep over a bundle allows for neighbouring rows
 * only.
 */
function reachesIntoBundle(row: usize, length: usize, columns: usize): bool {
  for (let k: usize = 0; k < length; k++) {
    const distance = <usize>abs(<i32>(indexAt(columns, k) - row))
    if (distance > 1 && distance < BUNDLE) return true
  }
  return false
}

/** Interleaves the values of four stored rows, in ascending order of the rows. */
function interleave(rising: bool, length: usize, values: usize, scratch: usize): void {
  const bytes = VALUE_BYTES * length
  for (let at: usize = 0; at < BUNDLE * bytes; at += 16) v128.store(scratch + at, v128.load(values + at))
  const apart = rising ? bytes : -bytes
  const first = rising ? scratch : scratch + 3 * bytes
  for (let from = first, to = values; from < first + bytes; from += VALUE_BYTES, to += BUNDLE_BYTES) {
    storePack(to, lanes(realPart(loadValue(from)), realPart(loadValue(from + apart))))
    storePack(to + PACK_BYTES, lanes(realPart(loadValue(from + 2 * apart)), realPart(loadValue(from + 3 * apart))))
  }
}

/**
 * Rearranges rows `begin`…`end` into runs, for kernels that are later given exactly that range. Only rows of up to
 * `longest` entries are bundled, and the part's share of `scratch` has room for four of those. It returns after about
 * `SLICE` entries. The next call resumes from the part's pair in `progress`: how many rows are left, and where their
 * columns will go.
 */
export function formRuns(
  part: usize,
  begin: usize,
  end: usize,
  rising: bool,
  starts: usize,
  columns: usize,
  values: usize,
  codes: usize,
  scratch: usize,
  scratchBytes: usize,
  longest: usize,
  progress: usize,
): void {
  const step: usize = rising ? 1 : -1
  let left = indexAt(progress, 2 * part)
  let row = rising ? end - left : begin + left - 1
  let kept = left === end - begin ? rowBegin(rising, starts, row) : indexAt(progress, 2 * part + 1)
  for (let work: usize = 0; left > 0 && work < SLICE; ) {
    const first = rowBegin(rising, starts, row)
    const length = rowEnd(rising, starts, row) - first
    const own = columns + 4 * first
    let run: usize = 0
    for (
      let next = row;
      run < MOST_IN_CODE && BUNDLE * (run + 1) <= left && length - 1 < longest;
      next += step * BUNDLE
    ) {
      const its = first + BUNDLE * length * run
      if (rowEnd(rising, starts, next) !== its + length || !isBundle(rising, next, length, starts, columns)) break
      if (run === 0 ? reachesIntoBundle(row, length, own) : !areMoved(own, columns + 4 * its, length, next - row)) break
      interleave(rising, length, values + VALUE_BYTES * its, scratch + scratchBytes * part)
      run++
    }
    store<u16>(codes + 2 * row, min(length, MOST_IN_CODE) | (run << 8))
    for (let k: usize = 0; k < length && kept < first; k++) store<usize>(columns + 4 * (kept + k), indexAt(own, k))
    kept += length
    const rows = run ? BUNDLE * run : 1
    row += step * rows
    left -= rows
    work += rows * (length + 1)
  }
  store<usize>(progress + 8 * part, left)
  store<usize>(progress + 8 * part + 4, kept)
}
