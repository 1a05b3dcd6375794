// The rows that would hold up a whole slice. See kernels/long_rows.cl.
import { type Scope, withScope } from '../../runtime/scope.js'
import { SCALAR_BYTES, VALUE_TYPES, type ValueType } from '../handles.js'
import { moduleOf } from './kernels.js'
import { groupsFor, type Queue } from './queue.js'
import type { GpuSparsity } from './staged.js'

/** The entries that one work-group takes of a row. */
const PIECE = 2048

/** Each enqueues the work of `products.ts` for those rows alone. */
export interface LongRows {
  multiply(x: bigint, y: bigint): void
  exactResidual(b: bigint, x: bigint, r: bigint, terms: bigint): void
}

/** Copies the rows of more than `longest` entries, of a matrix of this `shape` with these `values` on the pattern. */
export async function keepLongRows(
  queue: Queue,
  scope: Scope,
  pattern: GpuSparsity,
  values: bigint,
  longest: number,
  shape: { readonly rows: number; readonly cols: number; readonly type: ValueType },
): Promise<LongRows> {
  const { size } = pattern
  const [numbers, origins, firstPieces, starts]: number[][] = [[], [], [0], [0]]
  for (const [row, first, end] of await findLongRows(queue, pattern, longest)) {
    for (let origin = first; origin < end; origin += PIECE) {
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
  const lists = [upload(numbers), upload(firstPieces)]
  const count = numbers.length
  return {
    multiply(x, y) {
      queue.launch(module, 'multiply_pieces', pieces * size, [...arrays, shape.cols, x, parts])
      queue.launch(module, 'finish_long_rows', groupsFor(count * size), [count, ...lists, parts, shape.rows, y])
    },
    exactResidual(...vectors) {
      queue.launch(module, 'exact_long_rows', count * size, [...lists, ...arrays, shape.rows, ...vectors])
    },
  }
}

/** Each one's number, first entry and end, in ascending order. */
function findLongRows(queue: Queue, { rows, entries, rowPtr }: GpuSparsity, longest: number): Promise<Int32Array[]> {
  return withScope(async (scratch) => {
    const [tally, list] = [queue.filled(scratch, 1, 0), queue.allocate(scratch, 12 * Math.ceil(entries / longest))]
    queue.launch('any', 'list_long_rows', groupsFor(rows), [rows, longest, rowPtr, tally, list])
    const [length] = await queue.read(tally, new Int32Array(1))
    const found = await queue.read(list, new Int32Array(3 * length))
    return Array.from({ length }, (_, at) => found.subarray(3 * at, 3 * at + 3)).sort(([a], [b]) => a - b)
  })
}
