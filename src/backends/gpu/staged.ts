import type { Pacer } from '../../runtime/pacer.js'
import type { Scope } from '../../runtime/scope.js'
import type { BlockPattern } from '../../sparse/blocks.js'
import type { CsrMatrix } from '../../sparse/types.js'
import { type Source, type Staged, VALUE_TYPES, type ValueType } from '../handles.js'
import { double } from './driver.js'
import { moduleOf } from './kernels.js'
import { groupsFor, type Queue } from './queue.js'
import { accumulate } from './scan.js'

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

/** Which entries a matrix on the device has. They are blocks if `size` is not 1, and so are its rows and columns. */
export interface GpuSparsity {
  readonly size: number
  readonly rows: number
  readonly cols: number
  readonly entries: number
  readonly rowPtr: bigint
  readonly colIdx: bigint
}

/** What is stored of a source. */
export interface GpuPattern extends GpuSparsity {
  readonly host: BlockPattern
}

function patternAt(host: BlockPattern, rowPtr: bigint, colIdx: bigint): GpuPattern {
  return { host, size: host.size, rows: host.rows, cols: host.cols, entries: host.colIdx.length, rowPtr, colIdx }
}

/** What `blockPattern` gives for a square matrix. */
export async function findBlocks(queue: Queue, staged: GpuCsr, size: number): Promise<BlockPattern> {
  const rows = Math.ceil(staged.host.rows / size)
  const args = [staged.host.rows, size, staged.rowPtr, staged.colIdx]
  const rowPtr = queue.allocate(staged.scope, 4 * (rows + 1))
  queue.launch('any', 'list_blocks', groupsFor(rows), [...args, rowPtr, null])
  const entries = await accumulate(queue, rowPtr, rows)
  const colIdx = queue.allocate(staged.scope, 4 * entries)
  queue.launch('any', 'list_blocks', groupsFor(rows), [...args, rowPtr, colIdx])
  const starts = await queue.read(rowPtr, new Int32Array(rows + 1))
  const columns = await queue.read(colIdx, new Int32Array(entries))
  const host = { size, rows, cols: rows, rowPtr: starts, colIdx: columns }
  staged.found = patternAt(host, rowPtr, colIdx)
  return host
}

export function sparsityOf(staged: GpuCsr): GpuPattern {
  return patternAt({ ...staged.host, size: 1 }, staged.rowPtr, staged.colIdx)
}

export function stagePattern(queue: Queue, scope: Scope, { staged, blocks }: Source<GpuCsr>): GpuPattern {
  if (!blocks) return sparsityOf(staged)
  if (staged.found?.host === blocks) return staged.found
  return patternAt(blocks, queue.upload(scope, blocks.rowPtr), queue.upload(scope, blocks.colIdx))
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
