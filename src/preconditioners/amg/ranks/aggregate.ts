// Each rank aggregates its own nodes, and then learns the aggregates of its ghosts, so that P can be smoothed across ranks.
import type { Aggregation, Candidates, Measured } from '../../../backends/setup.js'
import type { Scope } from '../../../runtime/scope.js'
import { fetchValues, haloOf } from '../../../sparse/distributed/halo.js'
import { Numbering } from '../../../sparse/distributed/numbering.js'
import type { Overlap } from '../../../sparse/distributed/overlap.js'
import { Partition, startsOf } from '../../../sparse/distributed/partition.js'
import { inRuns } from '../../../sparse/rearrange.js'
import { widthOf } from '../../../sparse/types.js'
import type { RankContext } from './spread.js'

export interface SpreadAggregation extends Aggregation {
  /** The aggregates of all rows of the overlap, ghosts included. */
  readonly local: Aggregation
  /** The coarse unknowns: this rank's numbers for those of `local`, and who has which. */
  readonly numbering: Numbering
  readonly partition: Partition
  /** The coarse candidates of this rank's own aggregates. */
  readonly candidates: Candidates
}

/** A is the overlap's matrix, and the candidates have the rank's own rows. */
export async function aggregateAcrossRanks(
  scope: Scope,
  A: Measured,
  { numbering: fine, halo, matrix }: Overlap,
  given: Candidates,
  threshold: number,
  { kernels, ranks }: RankContext,
): Promise<SpreadAggregation> {
  const { nodeSize, width } = given
  const perRow = widthOf(matrix.field) * width
  const values = given.values && fine.join(given.values, fetchValues(halo, given.values, perRow), perRow)
  const rows = [fine.below, fine.below + fine.count] as const
  const own = await kernels.aggregateRows(scope, A, { nodeSize, width, values }, threshold, rows)
  const candidates = kernels.coarseCandidates(own)

  const starts = [...startsOf(ranks.gather(own.count))]
  const [first, end] = starts.slice(ranks.rank)
  const labels = kernels.labelsOf(own)
  const ownLabels = labels.subarray(...rows)
  raise(ownLabels, first)
  const theirLabels = fetchValues(halo, ownLabels)
  const ghosts = Int32Array.from(new Set(theirLabels.filter((label) => label >= 0))).sort()
  labels.set(theirLabels.subarray(0, fine.below))
  labels.set(theirLabels.subarray(fine.below), rows[1])
  // The label −1 has no number, and so stays.
  new Numbering([first, end], ghosts).toLocal(labels)

  const partition = new Partition(starts.map((start) => width * start))
  const numbering = new Numbering(partition.rangeOf(ranks.rank), inRuns(ghosts, width))
  const factors = candidates.values as Float64Array
  const theirFactors = fetchValues(haloOf(numbering.ghosts, partition, ranks), factors, perRow)
  const local = kernels.relabel(scope, own, labels, numbering.join(factors, theirFactors, perRow))
  return { count: partition.rows / width, width, local, numbering, partition, candidates }
}

function raise(labels: Int32Array, by: number): void {
  for (let row = 0; row < labels.length; row++) if (labels[row] >= 0) labels[row] += by
}
