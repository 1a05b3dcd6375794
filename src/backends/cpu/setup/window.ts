import type { Scope } from '../../../runtime/scope.js'
import type { CsrMatrix, Sparsity } from '../../../sparse/types.js'
import type { Range, Workspace } from './context.js'

/** A matrix is worked through in this many stripes, unless they would have fewer or more entries than this. */
const STRIPES = { count: 16, least: 250_000, most: 8e6 }

/** Some consecutive rows of a matrix where kernels can read them: a copy, unless it lies in the workspace. */
export class Window {
  /** The rows held. */
  private range: Range
  private addresses: readonly number[]
  private readonly own: Scope

  constructor(
    private readonly workspace: Workspace,
    scope: Scope,
    readonly matrix: CsrMatrix,
  ) {
    const resident = workspace.addressesOf(matrix)
    this.range = [0, resident ? matrix.rows : 0]
    this.addresses = resident ?? [0, 0, 0]
    this.own = scope.inner()
  }

  /**
   * Brings these rows in, and returns the addresses that the matrix's three arrays would have if they were there whole.
   * Those may lie outside the memory: a kernel's arithmetic wraps around to the right place.
   */
  show([first, last]: Range): readonly number[] {
    if (first >= last || (first >= this.range[0] && last <= this.range[1])) return this.addresses
    const { workspace, own } = this
    const { rows, rowPtr, colIdx, values } = this.matrix
    // A matrix without a band needs nearly all its rows for every stripe, so it is copied once.
    const [begin, end] = rowPtr[last] - rowPtr[first] > 0.75 * rowPtr[rows] ? [0, rows] : [first, last]
    const [from, to] = [rowPtr[begin], rowPtr[end]]
    own.clear()
    this.range = [begin, end]
    this.addresses = [
      workspace.put(own, rowPtr.subarray(begin, end + 1)) - 4 * begin,
      workspace.put(own, colIdx.subarray(from, to)) - 4 * from,
      workspace.put(own, values.subarray(workspace.width * from, workspace.width * to)) - workspace.valueBytes * from,
    ]
    return this.addresses
  }

  /** Shows these rows, and returns the columns that they have entries in. */
  columnsOf(rows: Range): Range {
    const [starts, columns] = this.show(rows)
    const [first, last] = [0, 1].map((end) => this.workspace.runHere('findColumns', rows, [starts, columns, end]))
    return [Math.min(first, last), last]
  }

  /** Shows every stripe in turn. */
  async sweep(work: (range: Range, addresses: readonly number[]) => void): Promise<void> {
    for (const range of stripesOf(this.matrix)) {
      work(range, this.show(range))
      await this.workspace.pacer.checkpoint()
    }
  }
}

/** Cuts a matrix into stripes of about equally many entries. The ranges count units of `height` rows. */
export function* stripesOf({ rows, rowPtr }: Pick<Sparsity, 'rows' | 'rowPtr'>, height = 1): Generator<Range> {
  const entries = Math.min(STRIPES.most, Math.max(STRIPES.least, rowPtr[rows] / STRIPES.count))
  for (let begin = 0, end = 0; begin < rows; begin = end) {
    const limit = rowPtr[begin] + entries
    for (let step = 1024 * height; step >= height; step /= 32) {
      while (end + step < rows && rowPtr[end + step] <= limit) end += step
    }
    end += height
    yield [begin / height, end / height]
  }
}

export function rowsOf([begin, end]: Range, height: number): Range {
  return [height * begin, height * end]
}
