// A saddle point's four blocks, on the host.
import { prepareToFill } from '../../runtime/huge-pages.js'
import type { Pacer } from '../../runtime/pacer.js'
import { allocateCsr } from '../../sparse/assembly/memory.js'
import { canonicalRows } from '../../sparse/assembly/rows.js'
import type { CsrMatrix } from '../../sparse/types.js'
import type { SetupMatrix } from '../setup-matrix.js'
import { FIELD, type Split } from './fields.js'
import type { FieldNumbering } from './numbering.js'

export interface Counts {
  /** The entries by the `FIELD` of their row, and then of their column. */
  readonly entries: readonly number[][]
  /** The multiplications of CB, if C has the pattern of Bᵀ. */
  readonly products: number
}

/** The matrix is [A B; C D], but for its fixed unknowns. */
export interface Blocks {
  readonly A: CsrMatrix
  readonly B: CsrMatrix
  readonly C: CsrMatrix
  readonly D: CsrMatrix
  /** For each field, its rows' entries in the fixed columns, which keep their numbers. */
  readonly toFixed: readonly CsrMatrix[]
}

export async function countsOf({ rows, rowPtr, colIdx }: CsrMatrix, { fieldOf }: Split, pacer: Pacer): Promise<Counts> {
  const counts = { entries: [0, 1, 2].map(() => [0, 0, 0]), products: 0 }
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      let second = 0
      let fixed = 0
      for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) {
        const field = fieldOf[colIdx[k]]
        second += field & 1
        fixed += field >> 1
      }
      const own = counts.entries[fieldOf[row]]
      own[FIELD.FIRST] += rowPtr[row + 1] - rowPtr[row] - second - fixed
      own[FIELD.SECOND] += second
      own[FIELD.FIXED] += fixed
      if (fieldOf[row] === FIELD.FIRST) counts.products += second * second
    }
  })
  return counts
}

export async function blocksOf(
  K: SetupMatrix,
  numbering: FieldNumbering,
  counts: Counts,
  pacer: Pacer,
): Promise<Blocks> {
  const cut = async (own: number): Promise<CsrMatrix[]> => {
    const { sizes, unknowns, ascending } = numbering
    const parts = [...sizes, K.host.cols].map((cols, other) => {
      const shape = { rows: sizes[own], cols, field: K.host.field, entries: counts.entries[own][other] }
      return allocateCsr(shape, 'A block of the saddle point')
    })
    await prepareToFill(parts.flatMap(({ colIdx, values }) => [colIdx, values]))
    await pacer.inSlices(sizes[own], (begin, end) => {
      for (let at = begin; at < end; at++) {
        for (let other = 0; other < parts.length; other++) {
          if (parts[other].colIdx.length > 0) copyRow(K, unknowns[own][at], numbering, other, parts[other], at)
        }
      }
    })
    if (!ascending) for (const part of parts) await canonicalRows(part, pacer)
    return parts
  }
  const [[A, B, firstToFixed], [C, D, secondToFixed]] = [await cut(FIELD.FIRST), await cut(FIELD.SECOND)]
  return { A, B, C, D, toFixed: [firstToFixed, secondToFixed] }
}

/** Makes a row's entries in the columns of one `FIELD` the row `at` of a block. */
function copyRow(
  K: SetupMatrix,
  row: number,
  numbering: FieldNumbering,
  field: number,
  block: CsrMatrix,
  at: number,
): void {
  const { rowPtr, colIdx, values } = K.host
  const { fieldOf, places } = numbering
  const { colIdx: columns, values: entries } = block
  const { scale } = K
  const complex = block.field === 'complex'
  let next = block.rowPtr[at]
  for (let k = rowPtr[row], to = rowPtr[row + 1]; k < to; k++) {
    const column = colIdx[k]
    if (fieldOf[column] !== field) continue
    if (complex) {
      entries[2 * next] = scale * values[2 * k]
      entries[2 * next + 1] = scale * values[2 * k + 1]
    } else entries[next] = scale * values[k]
    columns[next++] = places[column]
  }
  block.rowPtr[at + 1] = next
}
