import { withScope } from '../../runtime/scope.js'
import type { Inspection } from '../../sparse/inspection.js'
import { SYMMETRY_ROUNDING, symmetryOf } from '../../sparse/symmetry.js'
import { MAX_INDEX, widthOf } from '../../sparse/types.js'
import { valueTypeOf } from '../handles.js'
import { double } from './driver.js'
import { groupsFor, type Queue } from './queue.js'
import { OP } from './source.js'
import type { GpuCsr } from './staged.js'

const NONE = MAX_INDEX

export function inspectOnDevice(queue: Queue, staged: GpuCsr): Promise<Inspection> {
  const { rows, field, rowPtr, colIdx } = staged.host
  const type = valueTypeOf(field, 'double')
  const groups = groupsFor(rows)
  const matrix = [rows, staged.rowPtr, staged.colIdx, staged.values]
  return withScope(async (scratch) => {
    const rowMax = queue.allocate(scratch, 8 * rows)
    const diagonal = queue.allocate(scratch, 8 * widthOf(field) * rows)
    const norm = queue.newScalars(scratch, 1)
    queue.launch(type, 'measure_rows', groups, [queue.shares, ...matrix, rowMax, diagonal])
    queue.finishSums(OP.LARGEST, groups, [norm])

    const firsts = queue.filled(scratch, 3, NONE)
    queue.launch(type, 'compare_mirrors', groups, [...matrix, rowMax, double(SYMMETRY_ROUNDING), firsts])
    const [inexact, unlikeAdjoint, unlikeTranspose] = await queue.read(firsts, new Int32Array(3))
    const asymmetry =
      unlikeAdjoint === NONE
        ? undefined
        : { row: rowPtr.findIndex((start) => start > unlikeAdjoint) - 1, column: colIdx[unlikeAdjoint] }
    return {
      rowMax: await queue.read(rowMax, new Float64Array(rows)),
      diagonal: await queue.read(diagonal, new Float64Array(widthOf(field) * rows)),
      infinityNorm: (await queue.readScalars(norm, 1))[0],
      symmetry: symmetryOf(field, asymmetry, unlikeTranspose === NONE, inexact === NONE),
    }
  })
}
