// The coarse matrix RAP, an aggregate at a time: its rows of RA are summed and then multiplied by P, so that neither RA
// nor AP is ever stored. An aggregate's `width` rows of R share a pattern, and P's columns come in runs of `width`.
// A Hermitian A is H + Hᴴ, where H is its lower triangle with half its diagonal, so RAP = RHP + (RHP)ᴴ takes less work.
import { put, real, skip, value } from './arrays'
import { prolongRows, prolongScalars } from './prolong-rows'
import { restrictRows, restrictScalars, sizesOf } from './restrict-rows'
import { bufferOf, emit, INNER, marksOf, OUTER, sumsOf } from './row-buffer'

/** A diagonal entry that is this small beside the terms it was summed from is rounding error. */
const CANCELLED = 1e-13

/** An unknown that is a null vector by itself, or stands for a dependent candidate, gets a diagonal that is safe to divide by. */
function mendDiagonal(width: i32, half: bool, aggregate: i32, buffer: usize): void {
  for (let i = 0; i < width; i++) {
    const diagonal = skip(sumsOf(buffer, OUTER), width * (width * aggregate + i) + i)
    const size = real(sizesOf(buffer, width), i)
    const found = half ? 2 * abs(realPart(value(diagonal, 0))) : magnitude(value(diagonal, 0))
    if (found <= CANCELLED * size) put(diagonal, 0, fromReal((half ? 0.5 : 1) * (size > 0 ? size : 1)))
  }
}

/** The rows of aggregates `begin`…`end` in RAP or, for `half`, RHP. Their rows of RA lie in columns from `firstColumn` on. */
export function galerkin(
  part: i32,
  begin: i32,
  end: i32,
  buffers: usize,
  rStarts: usize,
  rColumns: usize,
  rValues: usize,
  starts: usize,
  columns: usize,
  values: usize,
  pStarts: usize,
  pColumns: usize,
  pValues: usize,
  firstColumn: i32,
  scale: f64,
  half: bool,
  width: i32,
): void {
  const buffer = bufferOf(buffers, part)
  const marks = marksOf(buffer, INNER) - <usize>firstColumn
  const sums = skip(sizesOf(buffer, width), width * (1 - firstColumn))
  for (let own = begin; own < end; own++) {
    const inner =
      width === 1
        ? restrictScalars(half, own, buffer, marks, sums, rStarts, rColumns, rValues, starts, columns, values, scale)
        : restrictRows(
            width,
            half,
            own,
            buffer,
            marks,
            sums,
            rStarts,
            rColumns,
            rValues,
            starts,
            columns,
            values,
            scale,
          )
    const count =
      width === 1
        ? prolongScalars(own, buffer, marks, sums, inner, pStarts, pColumns, pValues)
        : prolongRows(width, own, buffer, marks, sums, inner, pStarts, pColumns, pValues)
    mendDiagonal(width, half, own, buffer)
    if (!emit(buffer, count, width, width)) return
  }
}
