// The rows that would hold up a whole slice. See kernels/long_rows.cl.
import type { Scope } from '../../runtime/scope.js'
import { SCALAR_BYTES, VALUE_TYPES, type ValueType } from '../handles.js'
import { moduleOf } from './kernels.js'
import { groupsFor, type Queue } from './queue.js'
import type { GpuPattern } from './staged.js'

/** The entries that one work-group takes of a row. */
const PIECE = 2048

/** Enqueues y = Ax for those rows alone. */
export type LongRows = (x: bigint, y: bigint) => void

/** Copies the rows of more than `longest` entries, of a matrix of this `shape` with these `values` on the pattern. */
export function keepLongRows(
  queue: Queue,
  scope: Scope,
  pattern: GpuPattern,
  values: bigint,
  longest: number,
  shape: { readonly rows: number; readonly cols: number; readonly type: ValueType },
): LongRows {
  const { rows, size, rowPtr } = pattern.host
  const [numbers, origins, firstPieces, starts]: number[][] = [[], [], [0], [0]]
  for (let row = 0; row < rows; row++) {
    const end = rowPtr[row + 1]
    if (end - rowPtr[row] <= longest) continue
    for (let origin = rowPtr[row]; origin < end; origin += PIECE) {
      starts.push(starts[origins.length] + Math.min(PIECE, end - origin))
      origins.push(origin)
    }
    numbers.push(row)
    firstPieces.push(origins.length)
  }

  const module = moduleOf(shape.type, size)
  const pieces = origins.length
  const upload = (list: number[]): bigint => queue.upload(scope, Int32Array.from(list))
  const entryBytes = [4, VALUE_TYPES[shape.type].bytes * size * size]
  const arrays = [upload(starts), ...entryBytes.map((bytes) => queue.allocate(scope, bytes * starts[pieces]))]
  queue.launch(module, 'fill_long_rows', pieces, [upload(origins), pattern.colIdx, values, ...arrays])
  const parts = queue.allocate(scope, SCALAR_BYTES * size * pieces)
  const finishing = [numbers.length, upload(numbers), upload(firstPieces), parts, shape.rows]
  return (x, y) => {
    queue.launch(module, 'multiply_pieces', pieces * size, [...arrays, shape.cols, x, parts])
    queue.launch(module, 'finish_long_rows', groupsFor(numbers.length * size), [...finishing, y])
  }
}
