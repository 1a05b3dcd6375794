// b − Ax as if in twice double precision: each product and sum is split into its rounded value and its error. Ogita, Rump
// and Oishi, Accurate sum and dot product, SIAM J. Sci. Comput. 26 (2005).
import { Pacer } from '../../runtime/pacer.js'
import { type CsrMatrix, type HostVector, widthOf } from '../types.js'
import { atGhosts, type Share } from './share.js'

/** Multiplying by this parts a double into halves whose products are exact. */
const SPLITTER = 2 ** 27 + 1

export interface ExactResidual {
  readonly r: HostVector
  /** |A||x|, in the layout of r: the size of the terms that cancel, and so the scale of their rounding errors. */
  readonly terms: HostVector
}

interface Sums {
  readonly rounded: Float64Array
  readonly errors: Float64Array
  readonly terms: Float64Array
}

/** This rank's rows of b − scale·Ax, for a power of two `scale`. b and x have one field, which holds that of A. */
export async function exactResidual(share: Share, scale: number, b: HostVector, x: HostVector): Promise<ExactResidual> {
  const [errors, terms] = [0, 1].map(() => new Float64Array(b.values.length))
  const sums = { rounded: b.values.slice(), errors, terms }
  await subtractProduct(share.coupling, share.boundary, scale, atGhosts(share, x), sums)
  await subtractProduct(share.block, undefined, scale, x, sums)
  // Past 1e300 the halves overflow, and the rounded sum has to do.
  for (let at = 0; at < errors.length; at++) if (Number.isFinite(errors[at])) sums.rounded[at] += errors[at]
  return { r: { field: b.field, values: sums.rounded }, terms: { field: b.field, values: terms } }
}

/** One pass for each pair of a real or imaginary part of A and one of x. `rows` says where A's rows go. */
async function subtractProduct(
  matrix: CsrMatrix,
  rows: Int32Array | undefined,
  scale: number,
  x: HostVector,
  { rounded, errors, terms }: Sums,
): Promise<void> {
  const { rowPtr, colIdx, values } = matrix
  const [matrixWidth, width] = [widthOf(matrix.field), widthOf(x.field)]
  const pass = (ofA: number, ofX: number, begin: number, end: number): void => {
    const factor = ofA + ofX === 2 ? scale : -scale
    for (let row = begin; row < end; row++) {
      const at = width * (rows ? rows[row] : row) + (ofA ^ ofX)
      let sum = rounded[at]
      let error = 0
      let size = 0
      for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) {
        const a = factor * values[matrixWidth * k + ofA]
        const v = x.values[width * colIdx[k] + ofX]
        const aHigh = SPLITTER * a - (SPLITTER * a - a)
        const vHigh = SPLITTER * v - (SPLITTER * v - v)
        const product = a * v
        const next = sum + product
        const added = next - sum
        error += aHigh * vHigh - product + aHigh * (v - vHigh) + (a - aHigh) * vHigh + (a - aHigh) * (v - vHigh)
        error += sum - (next - added) + (product - added)
        size += Math.abs(product)
        sum = next
      }
      rounded[at] = sum
      errors[at] += error
      terms[at] += size
    }
  }
  // It is not cut short, as an interrupted solve needs its residual too.
  await new Pacer().inSlices(matrix.rows, (begin, end) => {
    for (let ofA = 0; ofA < matrixWidth; ofA++) for (let ofX = 0; ofX < width; ofX++) pass(ofA, ofX, begin, end)
  })
}
