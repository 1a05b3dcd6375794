// Runs the kernels that build a matrix row by row. Threads fill their trays (kernels/tray.ts) a batch at a time, and those
// are emptied into the matrix in order. No row depends on another, so the matrix is the same for any number of threads.
import { Scope } from '../../../runtime/scope.js'
import { type CsrMatrix, MAX_INDEX, type Sparsity } from '../../../sparse/types.js'
import type { KernelName, Range, Workspace } from './context.js'
import { stripesOf } from './window.js'

const TRAY_INTEGERS = 16
/** Kernels use up to this many beyond an accumulator's own. */
const SPARE_COLUMNS = 4
/** The entries that a tray has room for, until a single row needs more. Each batch must wake the threads again. */
const FIRST_ROOM = { least: 1 << 12, most: 1 << 19, shareOfGuide: 1 / 8 }
/** So that a stripe a little wider than those before it needs no new trays. */
const HEADROOM = 1.25
/** What the trays may take together. Beyond it, fewer threads work. */
const TRAYS_BYTES = 2 ** 30

export interface Recipe {
  readonly kernel: KernelName
  readonly rows: number
  readonly cols: number
  /** The rows that the kernel makes at once, as one unit. */
  readonly height: number
  /** The most entries that the matrix may have. */
  readonly budget: number
  /** A matrix with as many units, whose entries show where the work lies. */
  readonly guide: Sparsity
  /** Readies a stripe of units. Returns the kernel's arguments, and how many columns its inner accumulator may meet. */
  prepare(units: Range): { args: readonly number[]; innerColumns?: number }
}

/** Resolves to undefined as soon as the matrix has outgrown its budget. */
export async function buildRows(workspace: Workspace, scope: Scope, recipe: Recipe): Promise<CsrMatrix | undefined> {
  const { rows, cols, height, guide } = recipe
  const matrix = workspace.newMatrix(scope, rows, cols, Math.floor(Math.min(recipe.budget, MAX_INDEX)))
  const trays = new Trays(workspace, recipe)
  try {
    for (const [first, last] of stripesOf(guide, (height * guide.rows) / rows)) {
      const { args, innerColumns = 0 } = recipe.prepare([first, last])
      trays.widen(innerColumns)
      for (let begin = first; begin < last; ) {
        const end = trays.fill([begin, last], args)
        if (!trays.emptyInto(matrix, height * begin)) return undefined
        begin = end
        await workspace.pacer.checkpoint()
      }
    }
  } finally {
    trays.scope.clear()
  }
  return workspace.trimmed(matrix)
}

class Trays {
  readonly scope = new Scope()
  private address = 0
  private count = 0
  private room: number
  private innerColumns = -1
  /** The units that each tray gets in a batch. It follows the rows' lengths, so that trays come back about half full. */
  private share = 16

  constructor(
    private readonly workspace: Workspace,
    private readonly recipe: Recipe,
  ) {
    const { least, most, shareOfGuide } = FIRST_ROOM
    this.room = Math.max(least, Math.min(most, Math.ceil(shareOfGuide * recipe.guide.colIdx.length)))
  }

  widen(innerColumns: number): void {
    if (innerColumns <= this.innerColumns) return
    this.innerColumns = Math.ceil(HEADROOM * innerColumns)
    this.lay()
  }

  /** Makes the first units of a range, and returns where it stopped. */
  fill([begin, last]: Range, args: readonly number[]): number {
    const { kernel, height } = this.recipe
    for (;;) {
      const end = Math.min(last, begin + this.share * this.count)
      this.workspace.run(kernel, [begin, end], this.count, [this.address, ...args])
      const filled = this.records().map(([entries]) => entries)
      if (Math.min(...filled) >= 0) {
        const perUnit = Math.max(height, (Math.max(...filled) * this.count) / (end - begin))
        this.share = Math.max(1, Math.min(16 * this.share, Math.floor(this.room / 2 / perUnit)))
        return end
      }
      if (this.share === 1) this.room *= 4
      this.share = Math.ceil(this.share / 4)
      this.lay()
    }
  }

  /** Appends the trays' rows from `firstRow` on. Returns whether they fitted. */
  emptyInto(matrix: CsrMatrix, firstRow: number): boolean {
    const { rowPtr, colIdx } = matrix
    const { workspace } = this
    let row = firstRow
    for (const [entries, , rows, endsAddress, columnsAddress, valuesAddress] of this.records()) {
      if (rowPtr[row] + entries > colIdx.length) return false
      workspace.fetchEntries(columnsAddress >>> 0, valuesAddress >>> 0, entries, matrix, rowPtr[row])
      workspace.runHere('shiftEnds', [0, rows], [endsAddress, rowPtr[row]])
      workspace.fetchIntegers(endsAddress >>> 0, rows, rowPtr, row + 1)
      row += rows
    }
    return true
  }

  private records(): Int32Array[] {
    const recordOf = (tray: number) => this.workspace.integers(this.address + 4 * TRAY_INTEGERS * tray, TRAY_INTEGERS)
    return Array.from({ length: this.count }, (_, tray) => recordOf(tray))
  }

  /** Replaces the trays with clean ones. */
  private lay(): void {
    const { workspace, scope, room, recipe, innerColumns } = this
    const { valueBytes } = workspace
    const bytesEach = (5 + valueBytes * recipe.height) * (recipe.cols + innerColumns) + (8 + valueBytes) * room
    const threads = workspace.partsFor(recipe.guide.colIdx.length)
    this.count = Math.max(1, Math.min(threads, Math.floor(TRAYS_BYTES / bytesEach)))
    scope.clear()
    this.address = workspace.allocate(scope, 4 * TRAY_INTEGERS * this.count)
    for (const record of this.records()) record.set(this.layTray())
  }

  private layTray(): number[] {
    const { workspace, scope, room } = this
    const { valueBytes } = workspace
    const accumulator = (columns: number): number[] => [
      workspace.zeros(scope, columns),
      workspace.allocate(scope, 4 * (columns + SPARE_COLUMNS)),
      workspace.zeros(scope, valueBytes * this.recipe.height * (columns + SPARE_COLUMNS)),
    ]
    const output = [4, 4, valueBytes].map((bytes) => workspace.allocate(scope, bytes * room))
    return [0, room, 0, ...output, ...accumulator(this.recipe.cols), ...accumulator(this.innerColumns)]
  }
}
