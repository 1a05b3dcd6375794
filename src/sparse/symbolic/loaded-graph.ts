import type { Pacer } from '../../runtime/pacer.js'
import { HostKernels, type KernelName } from '../host-kernels.js'
import type { Sparsity } from '../types.js'

/** For a smaller graph, optimising kernels, asking for huge pages and starting workers early cost more than they save. */
export const LARGE_ENTRIES = 2e6

/** A square pattern where the kernels that analyse it can reach it. It is a graph if it is symmetric. */
export class LoadedGraph extends HostKernels {
  readonly rows: number

  constructor(
    readonly graph: Pick<Sparsity, 'rows' | 'rowPtr' | 'colIdx'>,
    private readonly pacer: Pacer,
  ) {
    super('The analysis of the pattern', graph.colIdx.length > LARGE_ENTRIES)
    this.rows = graph.rows
    this.kernels.setGraph(this.rows, this.put(graph.rowPtr), this.put(graph.colIdx))
  }

  /** The address of so many integers, all the same. */
  filled(value = 0, count = this.rows): number {
    const address = this.allocate(4 * count)
    this.integers(address, count).fill(value)
    return address
  }

  take(address: number, count = this.rows): Int32Array {
    return this.integers(address, count).slice()
  }

  /** Calls a kernel on all rows, a range at a time. It may return 0 to end early, and then this gives false. */
  async onRows(name: KernelName, ...args: number[]): Promise<boolean> {
    let whole = true
    await this.pacer.inSlices(this.rows, (begin, end) => {
      whole = this.kernels[name](begin, end, ...args) !== 0
      return whole
    })
    return whole
  }

  isSymmetric(): Promise<boolean> {
    return this.withScratch(() => this.onRows('mirrorsAll', this.put(this.graph.rowPtr)))
  }
}
