import type { Pacer } from '../../runtime/pacer.js'
import { withScope } from '../../runtime/scope.js'
import type { Inspection } from '../../sparse/inspection.js'
import { judgeSymmetry, symmetryOf } from '../../sparse/symmetry.js'
import type { CsrMatrix } from '../../sparse/types.js'
import { VALUE_TYPES, valueTypeOf } from '../handles.js'
import type { Machine } from './machine.js'
import { slideWindow } from './window.js'

/** Inspects in one pass a matrix that is exactly Hermitian. The host judges the symmetry of any other. */
export function inspectOnCpu(machine: Machine, host: CsrMatrix, pacer: Pacer): Promise<Inspection> {
  const { heap } = machine
  const { rows, field } = host
  const type = valueTypeOf(field, 'double')
  const { bytes } = VALUE_TYPES[type]
  return withScope(async (scope) => {
    const capacity = Math.floor(host.colIdx.length / 2)
    const sizes = [8 * rows, bytes * rows, 4 * rows, 4 * (rows + 1), 4 * capacity, bytes * capacity]
    const [largest, diagonal, cursors, keptStarts, ...kept] = sizes.map((size) => heap.allocate(scope, size))
    heap.clear(keptStarts, 4)

    let infinityNorm = 0
    let matched: number | undefined = 0
    await slideWindow(heap, host, pacer, (begin, end, arrays) => {
      const largestSum = machine.runHere(type, 'measureRows', begin, end, [...arrays, largest, diagonal])
      infinityNorm = Math.max(infinityNorm, largestSum)
      if (matched === undefined) return
      const more = machine.runHere(type, 'matchMirrors', begin, end, [
        ...arrays,
        capacity,
        cursors,
        keptStarts,
        ...kept,
      ])
      matched = more < 0 ? undefined : matched + more
    })

    const rowMax = new Float64Array(heap.reals(largest, rows, 'f64'))
    const exact = matched === heap.integers(keptStarts, rows + 1)[rows]
    return {
      rowMax,
      diagonal: new Float64Array(heap.reals(diagonal, rows, type)),
      infinityNorm,
      symmetry: exact ? symmetryOf(field, undefined, false, true) : await judgeSymmetry(host, rowMax, pacer),
    }
  })
}
