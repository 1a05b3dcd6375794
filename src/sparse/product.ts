import type { Pacer } from '../runtime/pacer.js'
import { allocateCsr } from './assembly/memory.js'
import { SHORT_ROW } from './assembly/rows.js'
import { seek } from './search.js'
import { type CsrMatrix, type HostVector, widthOf } from './types.js'

/** Ax for a real x. */
export async function multiplyReal(matrix: CsrMatrix, x: Float64Array, pacer: Pacer): Promise<HostVector> {
  const { rows, field, rowPtr, colIdx, values } = matrix
  const width = widthOf(field)
  const y = new Float64Array(width * rows)
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      for (let part = 0; part < width; part++) {
        let sum = 0
        for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) sum += values[width * k + part] * x[colIdx[k]]
        y[width * row + part] = sum
      }
    }
  })
  return { field, values: y }
}

/** C·diag(w)·B, all over one field. */
export type WeightedProduct = readonly [C: CsrMatrix, w: HostVector, B: CsrMatrix]

/**
 * D − C·diag(w)·B, which is square. With `onlyDiagonal`, only the product's diagonal is subtracted. The result stores
 * its whole diagonal, and is Hermitian to the last bit if D is, C = Bᴴ and w is real.
 */
export async function minusProduct(
  D: CsrMatrix,
  [C, w, B]: WeightedProduct,
  onlyDiagonal: boolean,
  pacer: Pacer,
): Promise<CsrMatrix> {
  const { rows, field } = D
  const sum = new RowSum(D, C, w.values, B, onlyDiagonal)
  const rowPtr = new Int32Array(rows + 1)
  let entries = 0
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      entries += sum.list(row)
      rowPtr[row + 1] = entries
    }
  })
  const result = { ...allocateCsr({ rows, cols: rows, field, entries }, 'A product of matrices'), rowPtr }
  sum.seenIn.fill(0)
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) sum.fill(row, result)
  })
  return result
}

function copySorted(source: Int32Array, count: number, target: Int32Array, first: number): void {
  if (count > SHORT_ROW) {
    target.set(source.subarray(0, count).sort(), first)
    return
  }
  for (let next = 0; next < count; next++) {
    const column = source[next]
    let place = first + next
    for (; place > first && target[place - 1] > column; place--) target[place] = target[place - 1]
    target[place] = column
  }
}

/** One row of such a difference at a time. */
class RowSum {
  /** For each column, 1 + the last row that had it, and its place among the entries of that. */
  readonly seenIn: Int32Array
  private readonly places: Int32Array
  private readonly columns: Int32Array

  constructor(
    private readonly D: CsrMatrix,
    private readonly C: CsrMatrix,
    private readonly w: Float64Array,
    private readonly B: CsrMatrix,
    private readonly onlyDiagonal: boolean,
  ) {
    ;[this.seenIn, this.places, this.columns] = [0, 1, 2].map(() => new Int32Array(D.rows))
  }

  /** Finds a row's columns, and returns how many there are. */
  list(row: number): number {
    const { C, B } = this
    this.seenIn[row] = row + 1
    this.columns[0] = row
    let count = this.addColumns(this.D, row, row, 1)
    if (this.onlyDiagonal) return count
    for (let k = C.rowPtr[row], to = C.rowPtr[row + 1]; k < to; k++) count = this.addColumns(B, C.colIdx[k], row, count)
    return count
  }

  fill(row: number, { field, rowPtr, colIdx, values }: CsrMatrix): void {
    const { D, C, B, places, onlyDiagonal } = this
    const width = widthOf(field)
    copySorted(this.columns, this.list(row), colIdx, rowPtr[row])
    for (let at = rowPtr[row]; at < rowPtr[row + 1]; at++) places[colIdx[at]] = width * at
    for (let k = D.rowPtr[row]; k < D.rowPtr[row + 1]; k++) {
      for (let part = 0; part < width; part++) values[places[D.colIdx[k]] + part] = D.values[width * k + part]
    }
    for (let k = C.rowPtr[row], last = C.rowPtr[row + 1]; k < last; k++) {
      const inner = C.colIdx[k]
      const from = onlyDiagonal ? seek(B, inner, row) : B.rowPtr[inner]
      const end = B.rowPtr[inner + 1]
      const to = onlyDiagonal ? from + Number(from < end && B.colIdx[from] === row) : end
      if (width === 1) this.subtractReal(k, from, to, values)
      else this.subtractComplex(k, from, to, values)
    }
  }

  /** Entry k of C, times its weight, times these entries of B. */
  private subtractReal(k: number, from: number, to: number, values: Float64Array): void {
    const { C, w, B, places } = this
    const { colIdx, values: b } = B
    const c = C.values[k]
    const weight = w[C.colIdx[k]]
    for (let m = from; m < to; m++) values[places[colIdx[m]]] -= c * b[m] * weight
  }

  private subtractComplex(k: number, from: number, to: number, values: Float64Array): void {
    const { C, w, B, places } = this
    const [c, b, inner] = [C.values, B.values, C.colIdx[k]]
    for (let m = from; m < to; m++) {
      const re = c[2 * k] * b[2 * m] - c[2 * k + 1] * b[2 * m + 1]
      const im = c[2 * k] * b[2 * m + 1] + c[2 * k + 1] * b[2 * m]
      values[places[B.colIdx[m]]] -= re * w[2 * inner] - im * w[2 * inner + 1]
      values[places[B.colIdx[m]] + 1] -= re * w[2 * inner + 1] + im * w[2 * inner]
    }
  }

  private addColumns({ rowPtr, colIdx }: CsrMatrix, from: number, row: number, known: number): number {
    const { seenIn, columns } = this
    let count = known
    for (let k = rowPtr[from], to = rowPtr[from + 1]; k < to; k++) {
      if (seenIn[colIdx[k]] === row + 1) continue
      seenIn[colIdx[k]] = row + 1
      columns[count++] = colIdx[k]
    }
    return count
  }
}
