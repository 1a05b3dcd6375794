// What set-up across ranks needs of kernels that run on the host, where a rank's matrix has other ranks' rows around its own.
import type { Scope } from '../runtime/scope.js'
import type { CsrMatrix } from '../sparse/types.js'
import type { Aggregation, Candidates, Csr, Measured, SetupKernels } from './setup.js'

type Rows = readonly [begin: number, end: number]

export interface HostSetupKernels extends SetupKernels {
  /** The arrays of a matrix that the kernels made. They last as long as it does. */
  hostOf(X: Csr): CsrMatrix
  /** `aggregate`, where only the nodes of these rows join aggregates. */
  aggregateRows(scope: Scope, A: Measured, candidates: Candidates, threshold: number, rows: Rows): Promise<Aggregation>
  /** The aggregate of each row, or −1. */
  labelsOf(aggregation: Aggregation): Int32Array
  /** The same level and candidates with other aggregates: a label for each row, and each aggregate's R. */
  relabel(scope: Scope, aggregation: Aggregation, labels: Int32Array, factors: Float64Array): Aggregation
}
