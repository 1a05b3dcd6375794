// A factorized sparse approximate inverse. It is applied as two products, with no sweep to hold a GPU up. Kolotilina and
// Yeremin, Factorized sparse approximate inverse preconditionings I, SIAM J. Matrix Anal. Appl. 14 (1993).
import { uploadMatrix } from '../operators/matrix.js'
import { operatorOn } from '../operators/operator.js'
import { seek } from '../sparse/search.js'
import { transpose } from '../sparse/transforms.js'
import type { CsrMatrix } from '../sparse/types.js'
import { type BuildContext, type Builder, costOf, type Factored } from './preconditioner.js'
import type { SetupMatrix } from './setup-matrix.js'
import { FactorRows } from './threshold/rows.js'
import { WorkingRow } from './threshold/working-row.js'

/** A row costs the cube of its length, so a longer one keeps only its largest entries. */
const LONGEST_ROW = 64

/** M⁻¹ = GᴴG, where G has the pattern of A's lower triangle, GA is zero on it below the diagonal, and GAGᴴ is 1 on that. */
export const fsai: Builder = {
  hermitian: true,
  analyse: async ({ host }) => ({
    cost: costOf(host, host.colIdx.length, host.colIdx.length ** 3 / (48 * host.rows ** 2)),
    factor: approximateInverse,
  }),
}

async function approximateInverse({ host, space, scale }: SetupMatrix, context: BuildContext): Promise<Factored> {
  const { backend, scope, budget, pacer } = context
  const done = new FactorRows(host, budget)
  const entries = new WorkingRow(host)
  const pattern = new Int32Array(host.rows)
  const local = new LocalSystem(host, scale)
  let badRow = -1
  await pacer.inSlices(host.rows, (begin, end) => {
    for (let row = begin; row < end && badRow < 0; row++) {
      entries.clear()
      entries.add(host.colIdx, host.values, host.rowPtr[row], seek(host, row, row), scale, 0)
      for (let at = 0; at < entries.count; at++) pattern[at] = entries.columns[at]
      const below = entries.keepLargest(pattern, entries.count, LONGEST_ROW - 1)
      pattern[below] = row
      local.gather(pattern, below + 1)
      if (local.factor(below + 1)) local.appendRow(pattern, below + 1, done)
      else badRow = row
      done.rowPtr[row + 1] = done.count
    }
    return badRow < 0
  })
  if (badRow >= 0) return { ok: false, why: { badRow, needs: 'positive' } }

  const G = await uploadMatrix(done.toMatrix(), space.type, context)
  const adjoint = await uploadMatrix(await transpose(done.toMatrix(), true, pacer), space.type, context)
  const between = backend.vector(scope, space)
  const M = operatorOn(space, (r, z) => {
    G.apply(r, between)
    adjoint.apply(between, z)
  })
  return { ok: true, M, facts: {} }
}

/** The lower triangle of A on the rows and columns of one row's pattern, dense and by rows. */
class LocalSystem {
  private readonly re = new Float64Array(LONGEST_ROW * (LONGEST_ROW + 1))
  private readonly im = new Float64Array(LONGEST_ROW * (LONGEST_ROW + 1))
  private readonly complex: boolean

  constructor(
    private readonly matrix: CsrMatrix,
    private readonly scale: number,
  ) {
    this.complex = matrix.field === 'complex'
  }

  gather(pattern: Int32Array, order: number): void {
    const { re, im, complex, matrix, scale } = this
    const { rowPtr, colIdx, values } = matrix
    for (let i = 0; i < order; i++) {
      const end = rowPtr[pattern[i] + 1]
      const long = end - rowPtr[pattern[i]] > 2 * LONGEST_ROW
      for (let j = 0, k = rowPtr[pattern[i]]; j <= i; j++) {
        if (long) k = seek(matrix, pattern[i], pattern[j])
        while (k < end && colIdx[k] < pattern[j]) k++
        const stored = k < end && colIdx[k] === pattern[j]
        re[order * i + j] = stored ? scale * values[complex ? 2 * k : k] : 0
        if (complex) im[order * i + j] = stored ? scale * values[2 * k + 1] : 0
      }
    }
  }

  /** Overwrites it with its Cholesky factor L, and returns whether it was positive definite. */
  factor(order: number): boolean {
    const { re, im, complex } = this
    for (let i = 0; i < order; i++) {
      for (let j = 0; j <= i; j++) {
        const own = order * i
        const other = order * j
        let real = re[own + j]
        let imaginary = im[own + j]
        for (let k = 0; k < j; k++) real -= re[own + k] * re[other + k]
        for (let k = 0; complex && k < j; k++) {
          real -= im[own + k] * im[other + k]
          imaginary -= im[own + k] * re[other + k] - re[own + k] * im[other + k]
        }
        if (i === j && !(real > 0)) return false
        re[own + j] = i === j ? Math.sqrt(real) : real / re[other + j]
        if (complex) im[own + j] = i === j ? 0 : imaginary / re[other + j]
      }
    }
    return true
  }

  /** Appends the row of G, which is the last row of L⁻¹. It is worked out in the spare row after L. */
  appendRow(pattern: Int32Array, order: number, rows: FactorRows): void {
    const { re, im } = this
    const g = LONGEST_ROW * LONGEST_ROW
    for (let j = order - 1; j >= 0; j--) {
      let real = j === order - 1 ? 1 : 0
      let imaginary = 0
      for (let i = j + 1; i < order; i++) {
        real -= re[g + i] * re[order * i + j] - im[g + i] * im[order * i + j]
        imaginary -= re[g + i] * im[order * i + j] + im[g + i] * re[order * i + j]
      }
      re[g + j] = real / re[order * j + j]
      im[g + j] = imaginary / re[order * j + j]
    }
    rows.reserve(order)
    for (let j = 0; j < order; j++) rows.append(pattern[j], re[g + j], im[g + j])
  }
}
