// From a method to its preconditioner. An ordering or a scaling is undone inside M, so every residual and row number that
// is reported is of the user's own system.

import { type Method, preconditionerKey } from '../auto/choices.js'
import { preconditionerBlocks } from '../auto/devices.js'
import type { Matrix, Vector } from '../backends/handles.js'
import { undoing } from '../operators/factor.js'
import type { Settings } from '../options/schema.js'
import type { NearNullSpace } from '../preconditioners/amg/candidates.js'
import { PRECONDITIONERS } from '../preconditioners/index.js'
import type { BadPivot, Preconditioner, PreconditionerContext, Unsuited } from '../preconditioners/preconditioner.js'
import type { Pacer } from '../runtime/pacer.js'
import { Scope, withScope } from '../runtime/scope.js'
import { SOLVERS } from '../solvers/index.js'
import { unusedUnknowns } from '../sparse/analysis.js'
import { machineMemory } from '../sparse/assembly/memory.js'
import type { BlockPattern } from '../sparse/blocks.js'
import { type Graph, graphOf } from '../sparse/orderings/graph.js'
import { ORDERINGS } from '../sparse/orderings/index.js'
import { type Arrangement, identityOrder, rearrange, type Side } from '../sparse/rearrange.js'
import { SCALINGS } from '../sparse/scalings/index.js'
import { magnitudesOf } from '../sparse/scalings/scaling.js'
import { countFill } from '../sparse/symbolic/fill.js'
import { storeDiagonal } from '../sparse/transforms.js'
import { type CsrMatrix, type HostVector, widthOf } from '../sparse/types.js'
import type { Operator } from './normalised-matrix.js'

/** A factor is on the host several times over while it grows and is sorted, and must leave room for all else. */
const SHARE_OF_HOST = 1 / 8
const SHARE_OF_DEVICE = 1 / 2
/** What the cpu backend can address. */
const CPU_BYTES = 2 ** 32

export type Built = Preconditioner | BadPivot | Unsuited

/** The matrix that is preconditioned in A's place, and how it came from A. */
interface Stand {
  readonly host: CsrMatrix
  readonly arrangement: Arrangement
  /** In A's numbering. */
  readonly graph: () => Promise<Graph>
}

/** Holds the preconditioner that was built last. */
export class Preconditioning {
  private held: { key: string; built: Built } | undefined
  private readonly scope = new Scope()
  private readonly stands = new Map<string, Stand & { work?: number }>()

  constructor(
    private readonly settings: Settings,
    private readonly nearNullSpace: NearNullSpace | undefined,
  ) {}

  /** Whether it holds one that can be applied. */
  get ready(): boolean {
    return this.held !== undefined && 'apply' in this.held.built
  }

  async build(operator: Operator, method: Method, pacer: Pacer): Promise<Built> {
    const key = preconditionerKey(method)
    if (this.held?.key === key) return this.held.built
    // The identity takes no memory, and the staged matrix may soon be needed.
    if (method.precond === 'none' && method.reorder === 'none' && method.scale === 'none') {
      return this.buildAnew(operator, method, pacer)
    }
    this.held = undefined
    this.scope.clear()
    try {
      this.held = { key, built: await this.buildAnew(operator, method, pacer) }
      return this.held.built
    } finally {
      if (!this.held) this.scope.clear()
      operator.unstage()
    }
  }

  /** The multiplications of the method's complete factor, or infinity if there is no memory for it. */
  async completeWork(operator: Operator, method: Method, pacer: Pacer): Promise<number> {
    const stand = await this.standFor(operator, method, undefined, pacer)
    if (stand.work === undefined) {
      const order = stand.arrangement.rows.order ?? identityOrder(operator.host.rows)
      stand.work = (await countFill(await stand.graph(), order, mostEntries(operator) / 2, pacer)).work
    }
    return (SOLVERS[method.solver].hermitian ? 1 : 2) * stand.work
  }

  /** Forgets what was worked out from the matrix's values, but not the preconditioner. */
  forgetValues(): void {
    this.stands.clear()
    if (this.held && 'apply' in this.held.built) this.held.built = { ...this.held.built, reordered: undefined }
  }

  clear(): void {
    this.forgetValues()
    this.held = undefined
    this.scope.clear()
  }

  private async buildAnew(operator: Operator, method: Method, pacer: Pacer): Promise<Built> {
    const blocks = preconditionerBlocks(method, operator, this.settings)
    const context = this.contextFor(operator, method, blocks, pacer)
    const { build } = PRECONDITIONERS[method.precond]
    const { host: patched, arrangement } = await this.standFor(operator, method, blocks, pacer)
    const arranged = method.reorder !== 'none' || method.scale !== 'none'
    if (!arranged && patched === operator.host) return build(context)

    const reorders = patched === operator.host && blocks === operator.blocks && iteratesReordered(method, operator)
    let A: Matrix | undefined
    const inner = await withScope(async (scratch) => {
      const host = arranged ? await rearrange(patched, arrangement, pacer) : patched
      const { backend, space, scale } = context
      const { hardware } = operator
      const staged = await backend.stage(scratch, host, pacer)
      const exactStaged = await hardware.stageForChecker(scratch, staged, pacer)
      const { analysis, diagonal } = await hardware.inspect(scratch, exactStaged, pacer)
      const ownBlocks = blocks && (await backend.findBlocks(staged, blocks.size, pacer))
      const source = { staged, scale, hermitian: analysis.symmetry.exact, blocks: ownBlocks }
      if (reorders) A = await backend.matrix(this.scope, source, space.type, pacer)
      return build({
        ...{ ...context, host, analysis, blocks: ownBlocks },
        staged: async () => staged,
        borrow: (wanted) => (wanted === host ? A : undefined),
        invertDiagonal: inverting(diagonal, operator),
        nearNullSpace: this.nearNullSpace && carriedAlong(this.nearNullSpace, arrangement.columns, blocks),
      })
    })
    if ('unsuited' in inner) return inner
    const ownRow = (row: number): number => arrangement.rows.order?.[row] ?? row
    if ('badRow' in inner) return { ...inner, badRow: ownRow(inner.badRow) }
    const M = arranged ? await undoing(arrangement, inner, context, A) : inner
    return { ...M, dependentRows: inner.dependentRows?.map(ownRow) }
  }

  private contextFor(
    operator: Operator,
    method: Method,
    blocks: BlockPattern | undefined,
    pacer: Pacer,
  ): PreconditionerContext {
    const { host, scale, hostAnalysis: analysis, workingSpace: space, hardware } = operator
    const { omega, fillLevel, amgThreshold, threads } = this.settings
    const { shift = this.settings.shift, dropTol = 0, fillFactor = Number.POSITIVE_INFINITY } = method
    return {
      ...{ backend: hardware.local, scope: this.scope, space, host, scale, blocks, analysis, shift, pacer },
      ...{ amgThreshold, threads, firstRow: operator.share.firstRow, nearNullSpace: this.nearNullSpace },
      staged: () => operator.staged(pacer),
      invertDiagonal: inverting(operator.diagonal, operator),
      borrow: (wanted) => (wanted === host ? operator.lend(this.scope) : undefined),
      tuning: { omega, fillLevel, dropTol, fillFactor },
      definite: SOLVERS[method.solver].hermitian,
      mostEntries: mostEntries(operator),
    }
  }

  private async standFor(operator: Operator, method: Method, blocks: BlockPattern | undefined, pacer: Pacer) {
    // These two have no pivot that could fail.
    const patch = method.precond !== 'none' && (method.precond !== 'jacobi' || blocks !== undefined)
    const key = [method.scale, method.reorder, blocks?.size, patch].join()
    const stand: Stand & { work?: number } =
      this.stands.get(key) ??
      (await arrange(patch ? await withUnusedPinned(operator, pacer) : operator.host, operator, method, blocks, pacer))
    this.stands.set(key, stand)
    return stand
  }
}

/** These orders suit the product too. A null space, and the other ranks, know only the user's. */
function iteratesReordered({ reorder, scale }: Method, { nullSpace, share }: Operator): boolean {
  return (reorder === 'color' || reorder === 'rcm') && scale === 'none' && !nullSpace && share.communicator.size === 1
}

function inverting(diagonal: Vector, { hardware, scale }: Operator): PreconditionerContext['invertDiagonal'] {
  return (y) => hardware.invertToWorker(scale, diagonal, 1 / scale, y)
}

function mostEntries({ hardware: { device, worker }, host }: Operator): number {
  const onDevice = worker.name === 'cpu' ? CPU_BYTES : (device.memoryBytes ?? CPU_BYTES)
  return Math.min(SHARE_OF_HOST * machineMemory(), SHARE_OF_DEVICE * onDevice) / (4 + 8 * widthOf(host.field))
}

/** With a diagonal entry for each unknown whose row and column are empty, so that M leaves it alone. */
function withUnusedPinned({ host, hostAnalysis, scale }: Operator, pacer: Pacer): Promise<CsrMatrix> {
  return storeDiagonal(host, unusedUnknowns(host, hostAnalysis), pacer, 1 / scale)
}

/** The same vectors in the rearranged unknowns. A node's stay together only if they moved as a block. */
function carriedAlong(
  { nodeSize, vectors }: NearNullSpace,
  { order, scale }: Side,
  blocks?: BlockPattern,
): NearNullSpace {
  const carry = ({ field, values }: HostVector): HostVector => {
    const width = widthOf(field)
    const moved = values.map((_, at) => {
      const old = order ? order[Math.floor(at / width)] : Math.floor(at / width)
      return values[width * old + (at % width)] / (scale?.[old] ?? 1)
    })
    return { field, values: moved }
  }
  return { nodeSize: order && blocks?.size !== nodeSize ? 1 : nodeSize, vectors: vectors.map(carry) }
}

async function arrange(
  host: CsrMatrix,
  { scale, hostAnalysis: analysis }: Operator,
  method: Method,
  blocks: BlockPattern | undefined,
  pacer: Pacer,
): Promise<Stand> {
  const [scaling, ordering] = [SCALINGS[method.scale], ORDERINGS[method.reorder]]
  const scaled: Arrangement = (await scaling?.(await magnitudesOf(host, scale, pacer), pacer)) ?? {
    rows: {},
    columns: {},
  }
  const matched = scaled.columns.order
  const graphOn = async (pattern: BlockPattern | CsrMatrix): Promise<Graph> =>
    analysis.symmetry.exact && !matched ? pattern : graphOf(pattern, matched, pacer)
  const graph = () => graphOn(host)
  if (!ordering) return { host, arrangement: scaled, graph }

  // Blocks move whole.
  const moves = await ordering(await graphOn(blocks ?? host), pacer)
  const size = blocks?.size ?? 1
  const order =
    size === 1 ? moves : identityOrder(host.rows).map((at) => size * moves[Math.floor(at / size)] + (at % size))
  const columns = { ...scaled.columns, order: matched ? order.map((row) => matched[row]) : order }
  return { host, arrangement: { rows: { ...scaled.rows, order }, columns }, graph }
}
