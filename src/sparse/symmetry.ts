import type { Pacer } from '../runtime/pacer.js'
import type { CsrMatrix, Field } from './types.js'

/** Mirrored entries may differ by this share of their rows' largest, which is what assembly's rounding leaves. */
export const SYMMETRY_ROUNDING = 1e-13

export interface Symmetry {
  /** Up to rounding. A real matrix is never called Hermitian. */
  readonly kind: 'general' | 'symmetric' | 'hermitian'
  /** A place where A differs from Aᴴ by more than rounding, if there is one. */
  readonly asymmetry: { readonly row: number; readonly column: number } | undefined
  /** Whether there is no `asymmetry`, and every stored entry has a stored mirror image. */
  readonly paired: boolean
  /** Whether it is `paired`, and the mirror images agree to the last bit. */
  readonly exact: boolean
}

/** Compares every entry with its mirror image in one pass. `rowMax` is each row's largest magnitude. */
export async function judgeSymmetry(matrix: CsrMatrix, rowMax: Float64Array, pacer: Pacer): Promise<Symmetry> {
  const { rows, rowPtr, colIdx, values } = matrix
  const complex = matrix.field === 'complex'
  let asymmetry: Symmetry['asymmetry']
  const found = { paired: true, exact: true }
  let complexSymmetric = complex

  const real = (k: number): number => (k < 0 ? 0 : values[complex ? 2 * k : k])
  const imaginary = (k: number): number => (k < 0 || !complex ? 0 : values[2 * k + 1])
  /** Compares entry k with its mirror image m, where −1 is one that is not stored. */
  const compare = (row: number, column: number, k: number, m: number): void => {
    const allowed = SYMMETRY_ROUNDING * Math.min(rowMax[row], rowMax[column])
    const realGap = Math.abs(real(k) - real(m))
    const conjugateGap = realGap + Math.abs(imaginary(k) + imaginary(m))
    if (k < 0 || m < 0) found.paired = false
    if (conjugateGap > 0) found.exact = false
    if (conjugateGap > allowed) asymmetry ??= { row, column }
    if (realGap + Math.abs(imaginary(k) - imaginary(m)) > allowed) complexSymmetric = false
  }

  // For each row passed, its first entry right of the diagonal whose mirror image is still to come.
  const unmatched = new Int32Array(rows)
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      const rowEnd = rowPtr[row + 1]
      let k = rowPtr[row]
      for (; k < rowEnd && colIdx[k] < row; k++) {
        const column = colIdx[k]
        const last = rowPtr[column + 1]
        let m = unmatched[column]
        for (; m < last && colIdx[m] < row; m++) compare(column, colIdx[m], m, -1)
        const stored = m < last && colIdx[m] === row
        if (!stored || complex || values[k] !== values[m]) compare(row, column, k, stored ? m : -1)
        unmatched[column] = stored ? m + 1 : m
      }
      if (k < rowEnd && colIdx[k] === row) {
        if (complex) compare(row, row, k, k)
        k++
      }
      unmatched[row] = k
    }
    return !asymmetry || complexSymmetric
  })
  if (asymmetry && !complexSymmetric) return symmetryOf(matrix.field, asymmetry, false, found)

  for (let row = 0; row < rows; row++) {
    for (let m = unmatched[row]; m < rowPtr[row + 1]; m++) compare(row, colIdx[m], m, -1)
  }
  return symmetryOf(matrix.field, asymmetry, complexSymmetric, found)
}

/** `transposeEqual` says whether a complex A is Aᵀ up to rounding. */
export function symmetryOf(
  field: Field,
  asymmetry: Symmetry['asymmetry'],
  transposeEqual: boolean,
  found: Pick<Symmetry, 'paired' | 'exact'>,
): Symmetry {
  const paired = !asymmetry && found.paired
  const rest = { asymmetry, paired, exact: paired && found.exact }
  if (field === 'real') return { kind: asymmetry ? 'general' : 'symmetric', ...rest }
  return { kind: !asymmetry ? 'hermitian' : transposeEqual ? 'symmetric' : 'general', ...rest }
}
