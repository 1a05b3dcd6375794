import type { Pacer } from '../../runtime/pacer.js'
import type { Scope } from '../../runtime/scope.js'
import type { BlockPattern } from '../../sparse/blocks.js'
import type { CsrMatrix } from '../../sparse/types.js'
import { patternOf, type Source, type Staged, VALUE_TYPES, type ValueType } from '../handles.js'
import { double } from './driver.js'
import { moduleOf } from './kernels.js'
import { groupsFor, type Queue } from './queue.js'

const CHUNK_BYTES = 256 << 20

/** The host's CSR arrays on the device, unchanged. */
export interface GpuCsr extends Staged {
  readonly rowPtr: bigint
  readonly colIdx: bigint
  readonly values: bigint
  readonly scope: Scope
  /** Its blocks, if they were found on the device. */
  found?: GpuPattern
}

export async function stage(queue: Queue, scope: Scope, host: CsrMatrix, pacer: Pacer): Promise<GpuCsr> {
  const upload = async (array: Int32Array | Float64Array): Promise<bigint> => {
    const buffer = queue.allocate(scope, array.byteLength)
    const step = CHUNK_BYTES / array.BYTES_PER_ELEMENT
    for (let first = 0; first < array.length; first += step) {
      await queue.send(array.subarray(first, first + step), buffer, first * array.BYTES_PER_ELEMENT)
      await pacer.checkpoint()
    }
    return buffer
  }
  const { rowPtr, colIdx, values } = host
  return { host, scope, rowPtr: await upload(rowPtr), colIdx: await upload(colIdx), values: await upload(values) }
}

/** What is stored of a source, on the device. Its entries are blocks if `host.size` is not 1. */
export interface GpuPattern {
  readonly host: BlockPattern
  readonly rowPtr: bigint
  readonly colIdx: bigint
}

/** What `blockPattern` gives for a square matrix. */
export async function findBlocks(queue: Queue, staged: GpuCsr, size: number): Promise<BlockPattern> {
  const rows = Math.ceil(staged.host.rows / size)
  const args = [staged.host.rows, size, staged.rowPtr, staged.colIdx]
  const rowPtr = queue.allocate(staged.scope, 4 * (rows + 1))
  queue.launch('any', 'list_blocks', groupsFor(rows), [...args, rowPtr, null])
  const starts = await accumulate(queue, rowPtr, rows)
  const colIdx = queue.allocate(staged.scope, 4 * starts[rows])
  queue.launch('any', 'list_blocks', groupsFor(rows), [...args, rowPtr, colIdx])
  const columns = await queue.read(colIdx, new Int32Array(starts[rows]))
  const host = { size, rows, cols: rows, rowPtr: starts, colIdx: columns }
  staged.found = { host, rowPtr, colIdx }
  return host
}

export function stagePattern(queue: Queue, scope: Scope, source: Source<GpuCsr>): GpuPattern {
  const { staged, blocks } = source
  if (!blocks) return { ...staged, host: patternOf(source) }
  if (staged.found?.host === blocks) return staged.found
  return { host: blocks, rowPtr: queue.upload(scope, blocks.rowPtr), colIdx: queue.upload(scope, blocks.colIdx) }
}

/** The source's values on its pattern, scaled and rounded to `type`. */
export function scaledValues(
  queue: Queue,
  scope: Scope,
  source: Source<GpuCsr>,
  pattern: GpuPattern,
  type: ValueType,
): bigint {
  const { staged, scale } = source
  const { size, colIdx } = pattern.host
  const count = size * size * colIdx.length
  const values = queue.allocate(scope, VALUE_TYPES[type].bytes * count)
  if (size === 1) {
    queue.launch(type, 'from_wide', groupsFor(count), [count, double(scale), staged.values, values])
  } else {
    const csr = [staged.host.rows, staged.rowPtr, staged.colIdx, staged.values, double(scale)]
    const blocks = [pattern.rowPtr, pattern.colIdx, values]
    queue.launch(moduleOf(type, size), 'gather_blocks', groupsFor(staged.host.rows), [...csr, ...blocks])
  }
  return values
}

/** Turns the `count` counts that start a buffer into `count + 1` offsets, and resolves to a copy of those. */
export async function accumulate(queue: Queue, buffer: bigint, count: number): Promise<Int32Array> {
  const offsets = new Int32Array(count + 1)
  await queue.read(buffer, offsets.subarray(1))
  for (let i = 0; i < count; i++) offsets[i + 1] += offsets[i]
  queue.write(offsets, buffer)
  return offsets
}
