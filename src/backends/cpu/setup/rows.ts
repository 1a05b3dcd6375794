// Runs the kernels that build a matrix row by row. Threads fill their buffers (kernels/row-buffer.ts) a batch at a time, and those
// are emptied into the matrix in order. No row depends on another, so the matrix is the same for any number of threads.
import { Scope } from '../../../runtime/scope.js'
import { type CsrMatrix, MAX_INDEX, type Sparsity } from '../../../sparse/types.js'
import { spacing } from '../heap.js'
import { type Range, stripeEntries, stripesOf } from '../stripes.js'
import type { KernelName, SetupContext } from './context.js'
import { RECORD_INTEGERS, TERMS } from './kernels/layout.js'

/** Kernels use up to this many columns beyond an accumulator's own. */
const SPARE_COLUMNS = 4
/** The entries that a buffer has room for, until a single row needs more. Each batch must wake the threads again. */
const FIRST_ROOM = { least: 1 << 12, most: 1 << 17, shareOfGuide: 1 / 8 }
/** So that a stripe a little wider than those before it needs no new buffers. */
const HEADROOM = 1.25
/** What the buffers may take together. Beyond it, fewer threads work. */
const BUFFERS_BYTES = 2 ** 30

interface RowTask {
  readonly kernel: KernelName
  readonly rows: number
  readonly cols: number
  /** The rows that the kernel makes at once, as one unit. */
  readonly height: number
  /** The most entries that the matrix may have. */
  readonly budget: number
  /** A matrix with as many units, whose entries show how the work is distributed among them. */
  readonly guide: Sparsity
  /** The work for each of those entries, where it is far more than to read it. */
  readonly effort?: number
  /** Readies a stripe of units. Returns the kernel's arguments, and how many columns its inner accumulator may meet. */
  prepare(units: Range): { args: readonly number[]; innerColumns?: number }
}

/** Resolves to undefined as soon as the matrix has outgrown its budget. */
export async function buildRows(context: SetupContext, scope: Scope, task: RowTask): Promise<CsrMatrix | undefined> {
  const { rows, cols, height, guide } = task
  const matrix = context.newMatrix(scope, rows, cols, Math.floor(Math.min(task.budget, MAX_INDEX)))
  const buffers = new RowBuffers(context, task)
  const entries = task.effort ? undefined : stripeEntries(context.partsFor(guide.colIdx.length))
  try {
    for (const [first, last] of stripesOf(guide, (height * guide.rows) / rows, entries)) {
      const { args, innerColumns = 0 } = task.prepare([first, last])
      buffers.widen(innerColumns)
      for (let begin = first; begin < last; ) {
        const end = buffers.fill([begin, last], args)
        if (!buffers.emptyInto(matrix, height * begin)) return undefined
        begin = end
        await context.pacer.checkpoint()
      }
    }
  } finally {
    buffers.scope.clear()
  }
  return context.trimmed(matrix)
}

class RowBuffers {
  readonly scope = new Scope()
  private address = 0
  private count = 0
  private room: number
  private innerColumns = -1
  /** The units that each buffer gets in a batch. It follows the rows' lengths, so that buffers come back about half full. */
  private share = 16

  constructor(
    private readonly context: SetupContext,
    private readonly task: RowTask,
  ) {
    const { least, most, shareOfGuide } = FIRST_ROOM
    this.room = Math.max(least, Math.min(most, Math.ceil(shareOfGuide * task.guide.colIdx.length)))
  }

  widen(innerColumns: number): void {
    if (innerColumns <= this.innerColumns) return
    this.innerColumns = Math.ceil((this.innerColumns < 0 ? 1 : HEADROOM) * innerColumns)
    this.allocate()
  }

  /** Makes the first units of a range, and returns where it stopped. */
  fill([begin, last]: Range, args: readonly number[]): number {
    const { kernel, height } = this.task
    for (;;) {
      const end = Math.min(last, begin + this.share * this.count)
      this.context.run(kernel, [begin, end], this.count, [this.address, ...args])
      const filled = this.records().map(([entries]) => entries)
      if (Math.min(...filled) >= 0) {
        const perUnit = Math.max(height, (Math.max(...filled) * this.count) / (end - begin))
        this.share = Math.max(1, Math.min(16 * this.share, Math.floor(this.room / 2 / perUnit)))
        return end
      }
      if (this.share === 1) this.room *= 4
      this.share = Math.ceil(this.share / 4)
      this.allocate()
    }
  }

  /** Appends the buffers' rows from `firstRow` on. Returns whether they fitted. */
  emptyInto(matrix: CsrMatrix, firstRow: number): boolean {
    const { rowPtr, colIdx } = matrix
    const { context } = this
    const records = this.records()
    if (records.reduce((sum, [entries]) => sum + entries, rowPtr[firstRow]) > colIdx.length) return false
    if (context.heap.addressOf(rowPtr) !== undefined) {
      const arrays = [rowPtr, colIdx, matrix.values].map(({ byteOffset }) => byteOffset)
      context.run('emptyBuffer', [0, this.count], this.count, [this.address, firstRow, ...arrays])
      return true
    }
    let row = firstRow
    for (const [entries, , rows, endsAddress, columnsAddress, valuesAddress] of records) {
      context.fetchEntries(columnsAddress >>> 0, valuesAddress >>> 0, entries, matrix, rowPtr[row])
      context.runHere('shiftEnds', [0, rows], [endsAddress, rowPtr[row]])
      context.fetchIntegers(endsAddress >>> 0, rows, rowPtr, row + 1)
      row += rows
    }
    return true
  }

  private records(): Int32Array[] {
    const recordOf = (buffer: number) =>
      this.context.heap.integers(this.address + 4 * RECORD_INTEGERS * buffer, RECORD_INTEGERS)
    return Array.from({ length: this.count }, (_, buffer) => recordOf(buffer))
  }

  /** Replaces the buffers with clean ones. */
  private allocate(): void {
    const { context, scope, room, task } = this
    const { valueBytes } = context
    const [outer, inner] = [task.cols, this.innerColumns].map((columns) => columns + SPARE_COLUMNS)
    const [marks, innerMarks, sums] = [outer, inner, valueBytes * task.height * outer].map(spacing)
    const cleared = marks + innerMarks + sums
    const output = [4 * room, 4 * room, valueBytes * room]
    const others = [...output, 4 * outer, 4 * inner, valueBytes * task.height * inner, 8 * TERMS]
    const bytesEach = others.reduce((sum, bytes) => sum + bytes, cleared)
    const threads = context.partsFor(task.guide.colIdx.length * (task.effort ?? 1))
    this.count = Math.max(1, Math.min(threads, Math.floor(BUFFERS_BYTES / bytesEach)))
    scope.clear()
    this.address = context.heap.allocate(scope, 4 * RECORD_INTEGERS * this.count)
    const zeros = context.zeros(scope, cleared * this.count)
    this.records().forEach((record, buffer) => {
      const [ends, columns, values, keys, ...product] = others.map((bytes) => context.heap.allocate(scope, bytes))
      const own = zeros + cleared * buffer
      record.set([0, room, 0, ends, columns, values, own, keys, own + marks, own + marks + sums, ...product])
    })
  }
}
