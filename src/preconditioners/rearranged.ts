// Builds a preconditioner of the scaled and reordered matrix, and undoes both inside M. So every residual and row number
// that is reported is of the user's own system.
import { matrixOperator } from '../operators/matrix.js'
import { undoing } from '../operators/permutation.js'
import type { Pacer } from '../runtime/pacer.js'
import { withScope } from '../runtime/scope.js'
import { unusedUnknowns } from '../sparse/analysis.js'
import type { Share } from '../sparse/distributed/share.js'
import { graphOf } from '../sparse/orderings/graph.js'
import { type FillReducer, ORDERINGS } from '../sparse/orderings/index.js'
import { type Arrangement, inRuns, rearrange, type Side } from '../sparse/rearrange.js'
import { SCALINGS } from '../sparse/scalings/index.js'
import { magnitudesOf } from '../sparse/scalings/scaling.js'
import { storeDiagonal } from '../sparse/transforms.js'
import { type CsrMatrix, type HostVector, widthOf } from '../sparse/types.js'
import type { NearNullSpace } from './amg/near-null-space.js'
import type { BuildContext, Builder, Recipe } from './preconditioner.js'
import { remember, type SetupMatrix } from './setup-matrix.js'

export function rearranged(inner: Builder, recipe: Recipe): Builder {
  const { reorder = 'none', scale = 'none', inBlocks = false } = recipe
  const arranged = reorder !== 'none' || scale !== 'none'
  // M = I reads no value, so it needs no scaled copy.
  const copied = inner.identity ? reorder !== 'none' : arranged
  const pivots = !inner.identity && (!inner.diagonal || inBlocks)
  const key = [scale, reorder, inBlocks, pivots, inner.spansRanks].join()

  /** The matrix that is preconditioned in A's place, and how it came from A. */
  const substitute = async (A: SetupMatrix, context: BuildContext) => {
    const { pacer } = context
    const blockSize = inBlocks ? A.blockSize : 1
    const whole = inner.spansRanks ? A.definition.whole : undefined
    const pinned = () => withUnusedPinned(A, whole?.share, pacer)
    const host = pivots ? await remember(A.ofValues, `pinned, ${!!whole}`, pinned) : A.host
    const arrangement = await remember(A.ofValues, key, () => arrange(A, host, recipe, context))
    const B = await A.derive(key, async () => {
      if (!copied && host === A.host) return A.definition
      const { nearNullSpace, fields, firstRow } = A.definition
      const { order } = arrangement.columns
      return {
        ...{ host: arranged ? await rearrange(host, arrangement, pacer) : host, blockSize, firstRow },
        whole: whole && arranged ? { ...whole, arrangement } : whole,
        nearNullSpace: nearNullSpace && carriedAlong(nearNullSpace, arrangement.columns, blockSize),
        fields: order ? fields?.map((_, at) => fields[order[at]]) : fields,
      }
    })
    const sameSystem = scale === 'none' && host === A.host && blockSize === A.blockSize
    return { B, arrangement, sameSystem }
  }

  return {
    async analyse(analysed, params, context) {
      const plan = await inner.analyse((await substitute(analysed, context)).B, params, context)
      return {
        cost: plan.cost,
        dependsOnValues: plan.dependsOnValues || scale === 'matching',
        async factor(A, context) {
          const { backend, scope, pacer } = context
          const { B, arrangement, sameSystem } = await substitute(A, context)
          const factored = await plan.factor(B, context)
          if (!arranged) return factored
          const ownRow = (row: number): number => arrangement.rows.order?.[row] ?? row
          if (!factored.ok) {
            const { why } = factored
            return 'badRow' in why ? { ok: false, why: { ...why, badRow: ownRow(why.badRow) } } : factored
          }
          const { M, facts } = factored
          const copy =
            recipe.iterateReordered && sameSystem ? matrixOperator(backend, await B.stored(scope, pacer)) : undefined
          const dependentRows = facts.dependentRows?.map(ownRow)
          return { ok: true, M: await undoing(arrangement, M, context, copy), facts: { ...facts, dependentRows } }
        },
      }
    },
  }
}

/**
 * A with a diagonal entry for each unknown whose row and column are empty, at other ranks too, so that M leaves it
 * alone.
 */
async function withUnusedPinned(A: SetupMatrix, share: Share | undefined, pacer: Pacer): Promise<CsrMatrix> {
  const unused = unusedUnknowns(A.host, await A.analysis(pacer))
  const coupled = new Set(share && unused.length > 0 ? [...share.boundary, ...share.sent] : [])
  const pinned = unused.filter((row) => !coupled.has(row))
  return storeDiagonal(A.host, pinned, pacer, 1 / A.scale)
}

async function arrange(A: SetupMatrix, host: CsrMatrix, recipe: Recipe, context: BuildContext): Promise<Arrangement> {
  const { backend, threads, pacer } = context
  const { reorder = 'none', scale = 'none', inBlocks } = recipe
  const [scaling, ordering] = [SCALINGS[scale], ORDERINGS[reorder]]
  const scaled: Arrangement = scaling
    ? await scaling(await magnitudesOf(host, A.scale, pacer), pacer)
    : { rows: {}, columns: {} }
  if (!ordering) return scaled

  const reduceFill: FillReducer = (graph, name) =>
    withScope(async (scope) => (await backend.orderings(scope, { graph, threads, pacer }))[name]())
  const matched = scaled.columns.order
  const blocks = inBlocks ? await A.blocks(pacer) : undefined
  const size = blocks?.size ?? 1
  const symmetric = !matched && (await A.analysis(pacer)).symmetry.paired
  const order = await remember(
    matched || host !== A.host ? A.ofValues : A.symbolic,
    `${reorder} order by ${size}, ${[!!matched, host === A.host, symmetric]}`,
    async () => {
      const pattern = blocks ?? host
      const moves = await ordering(symmetric ? pattern : await graphOf(pattern, matched, pacer), pacer, reduceFill)
      // Blocks move whole.
      return size === 1 ? moves : inRuns(moves, size)
    },
  )
  const columns = { ...scaled.columns, order: matched ? order.map((row) => matched[row]) : order }
  return { rows: { ...scaled.rows, order }, columns }
}

/** The same vectors in the rearranged unknowns. A node's stay together only if they moved as a block. */
function carriedAlong({ nodeSize, vectors }: NearNullSpace, { order, scale }: Side, blockSize: number): NearNullSpace {
  const carry = ({ field, values }: HostVector): HostVector => {
    const width = widthOf(field)
    const moved = values.map((_, at) => {
      const old = order ? order[Math.floor(at / width)] : Math.floor(at / width)
      return values[width * old + (at % width)] / (scale?.[old] ?? 1)
    })
    return { field, values: moved }
  }
  const split = order && (blockSize === 1 ? nodeSize !== undefined : nodeSize !== blockSize)
  return { nodeSize: split ? 1 : nodeSize, vectors: vectors.map(carry) }
}
