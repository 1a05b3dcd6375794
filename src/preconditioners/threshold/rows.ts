// The finished rows of a factor whose pattern is not known in advance.
import { KrylovError } from '../../runtime/errors.js'
import { allocateCsr } from '../../sparse/assembly/memory.js'
import { type CsrMatrix, type Field, widthOf } from '../../sparse/types.js'
import type { WorkingRow } from './working-row.js'

/** A CSR matrix that grows a row at a time. */
export class FactorRows {
  count = 0
  readonly rowPtr: Int32Array
  colIdx: Int32Array
  values: Float64Array
  private readonly field: Field
  private readonly complex: boolean

  constructor(
    matrix: CsrMatrix,
    private readonly mostEntries: number,
  ) {
    this.field = matrix.field
    this.complex = matrix.field === 'complex'
    this.rowPtr = new Int32Array(matrix.rows + 1)
    this.colIdx = new Int32Array(2 * matrix.colIdx.length)
    this.values = new Float64Array(2 * matrix.values.length)
  }

  /** Makes room for this many more entries. */
  reserve(more: number): void {
    const needed = this.count + more
    if (needed > this.mostEntries) {
      const message = `The factor outgrew the ${Math.floor(this.mostEntries)} entries that there is memory for.`
      throw new KrylovError('out-of-memory', `${message} Try --reorder amd, or a preconditioner with less fill.`)
    }
    if (needed <= this.colIdx.length) return
    const entries = Math.min(2 * needed, Math.floor(this.mostEntries))
    const { colIdx, values } = allocateCsr({ rows: 0, cols: 0, field: this.field, entries }, 'The factor')
    colIdx.set(this.colIdx)
    values.set(this.values)
    this.colIdx = colIdx
    this.values = values
  }

  append(column: number, re: number, im: number): void {
    const at = this.count++
    this.colIdx[at] = column
    this.values[this.complex ? 2 * at : at] = re
    if (this.complex) this.values[2 * at + 1] = im
  }

  /** Appends the working row's entry in `column` times re + i·im. */
  appendScaled(row: WorkingRow, column: number, re: number, im: number): void {
    const a = row.re(column)
    const b = row.im(column)
    this.append(column, a * re - b * im, a * im + b * re)
  }

  re(at: number): number {
    return this.values[this.complex ? 2 * at : at]
  }

  im(at: number): number {
    return this.complex ? this.values[2 * at + 1] : 0
  }

  toMatrix(): CsrMatrix {
    const { field, rowPtr, count } = this
    const rows = rowPtr.length - 1
    const values = this.values.subarray(0, widthOf(field) * count)
    return { rows, cols: rows, field, rowPtr, colIdx: this.colIdx.subarray(0, count), values }
  }
}
