import { type Scope, withScope } from '../../runtime/scope.js'
import { type Matrix, type Source, VALUE_TYPES, type ValueType } from '../handles.js'
import { groupsFor, type Queue } from './queue.js'
import { fillSlices, layOutSlices } from './slices.js'
import { PART, SLICE } from './source.js'
import { type GpuCsr, scaledValues } from './staged.js'

/** A row would hold up its whole slice if it is this many times the mean, and is long enough to occupy a work-group. */
const LONG_ROW = { timesMean: 4, least: 96 }

export interface GpuMatrix extends Matrix {
  /** The slices' starts, columns and values, then which are aligned and their shapes. */
  readonly arrays: readonly bigint[]
  /** The rows left out of the slices. The arrays are their numbers, starts, columns and values. */
  readonly longRows: { readonly count: number; readonly arrays: readonly bigint[] } | undefined
}

export function buildMatrix(queue: Queue, scope: Scope, source: Source<GpuCsr>, type: ValueType): Promise<GpuMatrix> {
  const { staged } = source
  const { rows, cols, rowPtr } = staged.host
  const longest = Math.max(LONG_ROW.least, Math.min(cols, Math.ceil((LONG_ROW.timesMean * rowPtr[rows]) / (rows || 1))))
  const selection = { places: rows, part: PART.ALL, longest, rowAt: null, placeOf: null, diagonal: null }

  return withScope(async (scratch) => {
    const slices = await layOutSlices(queue, scope, staged, selection, type)
    const values = scaledValues(queue, scratch, source, type)
    fillSlices(queue, staged, values, slices)

    const [sliceStarts, , sliceValues] = slices.arrays
    const sliceCount = Math.ceil(rows / SLICE)
    const shapes = [queue.allocate(scope, 4 * sliceCount), queue.allocate(scope, 8 * slices.totalWidth)]
    const pattern = [rows, longest, staged.rowPtr, staged.colIdx, sliceStarts]
    queue.launch('any', 'find_shapes', groupsFor(sliceCount), [...pattern, ...shapes])
    queue.launch(type, 'align_values', groupsFor(rows), [
      rows,
      staged.rowPtr,
      sliceStarts,
      ...shapes,
      values,
      sliceValues,
    ])
    const matrix = { rows, cols, type, arrays: [...slices.arrays, ...shapes] }

    const numbers: number[] = []
    const starts = [0]
    for (let row = 0; row < rows; row++) {
      const length = rowPtr[row + 1] - rowPtr[row]
      if (length <= longest) continue
      starts.push(starts[numbers.length] + length)
      numbers.push(row)
    }
    const count = numbers.length
    if (count === 0) return { ...matrix, longRows: undefined }

    const arrays = [
      queue.upload(scope, Int32Array.from(numbers)),
      queue.upload(scope, Int32Array.from(starts)),
      queue.allocate(scope, 4 * starts[count]),
      queue.allocate(scope, VALUE_TYPES[type].bytes * starts[count]),
    ]
    queue.launch(type, 'fill_long_rows', count, [staged.rowPtr, staged.colIdx, values, ...arrays])
    return { ...matrix, longRows: { count, arrays } }
  })
}
