import { withScope } from '../../runtime/scope.js'
import { type Inspection, type RowMeasures, WEAK_DIAGONAL } from '../../sparse/inspection.js'
import { SYMMETRY_ROUNDING, symmetryOf } from '../../sparse/symmetry.js'
import { MAX_INDEX } from '../../sparse/types.js'
import { scalarAt, valueTypeOf } from '../handles.js'
import { double } from './driver.js'
import type { GpuVector } from './operands.js'
import { groupsFor, type Queue } from './queue.js'
import { OP } from './source.js'
import type { GpuCsr } from './staged.js'

const NONE = MAX_INDEX

export function inspectOnDevice(queue: Queue, staged: GpuCsr, measures: RowMeasures<GpuVector>): Promise<Inspection> {
  const { rows, field, rowPtr, colIdx } = staged.host
  const type = valueTypeOf(field, 'double')
  const groups = groupsFor(rows)
  const matrix = [rows, staged.rowPtr, staged.colIdx, staged.values]
  return withScope(async (scratch) => {
    const [rowMax, diagonal] = [measures.rowMax.buffer, measures.diagonal.buffer]
    const extremes = queue.newScalars(scratch, 3)
    const traits = queue.filled(scratch, 1, 0)
    const outputs = [rowMax, diagonal, traits]
    queue.launch(type, 'measure_rows', groups, [queue.shares, ...matrix, double(WEAK_DIAGONAL), ...outputs])
    queue.finishSums(OP.LARGEST, groups, [extremes, scalarAt(extremes, 1), scalarAt(extremes, 2)])

    const firsts = queue.filled(scratch, 4, NONE)
    const allowance = [rowMax, double(SYMMETRY_ROUNDING)]
    queue.launch(type, 'compare_mirrors', groupsFor(colIdx.length), [...matrix, ...allowance, firsts])
    const [inexact, unlikeAdjoint, unlikeTranspose, lone] = await queue.read(firsts, new Int32Array(4))
    const asymmetry =
      unlikeAdjoint === NONE
        ? undefined
        : { row: rowPtr.findIndex((start) => start > unlikeAdjoint) - 1, column: colIdx[unlikeAdjoint] }
    const [infinityNorm, , greatest, , , least] = await queue.readScalars(extremes, 3)
    return {
      rowMaxRange: [least || Number.POSITIVE_INFINITY, greatest],
      diagonalTraits: (await queue.read(traits, new Int32Array(1)))[0],
      infinityNorm,
      symmetry: symmetryOf(field, asymmetry, unlikeTranspose === NONE, {
        paired: lone === NONE,
        exact: inexact === NONE,
      }),
    }
  })
}
