import { Halo } from '../../operators/halo.js'
import type { Communicator } from '../../runtime/communicator.js'
import type { Pacer } from '../../runtime/pacer.js'
import type { Scope } from '../../runtime/scope.js'
import type { Share } from '../../sparse/distributed/share.js'
import { Backend, type DiagonalStep } from '../backend.js'
import type { Matrix, MultiVector, Replay, Scalar, Source, ValueType, Vector } from '../handles.js'

export type LocalBackend = Backend & Required<Pick<Backend, 'views' | 'hostTasks'>>

interface MpiMatrix extends Matrix {
  readonly interior: Matrix
  readonly halo: Halo
}

/**
 * A local backend and those of the other ranks as one. Handles are the local backend's own, so a preconditioner that
 * was built on that works on this rank's rows as it is.
 */
export function joinBackends(local: Backend, share: Share): Backend {
  if (!local.views || !local.hostTasks) throw new Error(`The ${local.name} backend cannot be a rank.`)
  return new MpiBackend(local as LocalBackend, share)
}

class MpiBackend extends Backend {
  readonly name: string
  readonly device: string
  readonly threads: number
  private readonly communicator: Communicator

  constructor(
    private readonly local: LocalBackend,
    private readonly share: Share,
  ) {
    super()
    this.name = local.name
    this.device = local.device
    this.threads = local.threads
    this.communicator = share.communicator
  }

  // These involve no other rank: a vector is this rank's rows of it, and every rank has every scalar.
  readonly load: Backend['load'] = (...operands) => this.local.load(...operands)
  readonly close: Backend['close'] = (...operands) => this.local.close(...operands)
  readonly vector: Backend['vector'] = (...operands) => this.local.vector(...operands)
  readonly multiVector: Backend['multiVector'] = (...operands) => this.local.multiVector(...operands)
  readonly write: Backend['write'] = (...operands) => this.local.write(...operands)
  readonly read: Backend['read'] = (...operands) => this.local.read(...operands)
  readonly zero: Backend['zero'] = (...operands) => this.local.zero(...operands)
  readonly copy: Backend['copy'] = (...operands) => this.local.copy(...operands)
  readonly axpby: Backend['axpby'] = (...operands) => this.local.axpby(...operands)
  readonly pointwise: Backend['pointwise'] = (...operands) => this.local.pointwise(...operands)
  readonly analyse: Backend['analyse'] = (...operands) => this.local.analyse(...operands)
  readonly factorize: Backend['factorize'] = (...operands) => this.local.factorize(...operands)
  readonly solveFactor: Backend['solveFactor'] = (...operands) => this.local.solveFactor(...operands)
  readonly scalars: Backend['scalars'] = (...operands) => this.local.scalars(...operands)
  readonly writeScalar: Backend['writeScalar'] = (...operands) => this.local.writeScalar(...operands)
  readonly readScalars: Backend['readScalars'] = (...operands) => this.local.readScalars(...operands)
  readonly binary: Backend['binary'] = (...operands) => this.local.binary(...operands)
  readonly unary: Backend['unary'] = (...operands) => this.local.unary(...operands)
  readonly solvePacked: Backend['solvePacked'] = (...operands) => this.local.solvePacked(...operands)
  readonly givens: Backend['givens'] = (...operands) => this.local.givens(...operands)
  readonly stopUnlessLess: Backend['stopUnlessLess'] = (...operands) => this.local.stopUnlessLess(...operands)
  readonly append: Backend['append'] = (...operands) => this.local.append(...operands)
  override readonly invert: Backend['invert'] = (...operands) => this.local.invert(...operands)
  override readonly findBlocks: Backend['findBlocks'] = (...operands) => this.local.findBlocks(...operands)
  override readonly stage: Backend['stage'] = (...operands) => this.local.stage(...operands)
  override readonly inspect: Backend['inspect'] = (...operands) => this.local.inspect(...operands)

  /** The source is the share's diagonal block, and stands for all of the matrix. */
  async matrix(scope: Scope, source: Source, type: ValueType, pacer: Pacer): Promise<MpiMatrix> {
    const { local, share } = this
    if (source.staged.host.colIdx !== share.block.colIdx) throw new Error('Only the system itself spans the ranks.')
    const interior = await local.matrix(scope, source, type, pacer)
    const halo = await Halo.build(local, share, scope, source.scale, type, pacer)
    return { rows: interior.rows, cols: interior.cols, type, interior, halo }
  }

  multiply({ interior, halo }: MpiMatrix, x: Vector, y: Vector): void {
    this.local.hostTasks.run(() => halo.send(x))
    this.local.multiply(interior, x, y)
    this.local.hostTasks.run(() => halo.receive(x, y))
  }

  override multiplyDot({ interior, halo }: MpiMatrix, x: Vector, y: Vector, out: Scalar): void {
    this.local.hostTasks.run(() => halo.send(x))
    this.local.multiplyDot(interior, x, y, out)
    this.local.hostTasks.run(() => halo.receive(x, y, out))
    this.reduce('sum', [out])
  }

  dot(x: Vector, y: Vector, out: Scalar): void {
    this.local.dot(x, y, out)
    this.reduce('sum', [out])
  }

  maxAbs(x: Vector, out: Scalar): void {
    this.local.maxAbs(x, out)
    this.reduce('max', [out])
  }

  override advance(
    alpha: Scalar,
    p: Vector,
    q: Vector,
    x: Vector,
    r: Vector,
    squares: Scalar,
    next?: DiagonalStep,
  ): void {
    this.local.advance(alpha, p, q, x, r, squares, next)
    this.reduce('sum', next ? [squares, next.rho] : [squares])
  }

  override multiDot(V: MultiVector, count: number, w: Vector, h: Scalar, gram: Scalar): void {
    this.local.multiDot(V, count, w, h, gram)
    this.reduce('sum', [h, gram], count)
  }

  override multiAxpy(sign: 1 | -1, V: MultiVector, count: number, h: Scalar, w: Vector, squares: Scalar): void {
    this.local.multiAxpy(sign, V, count, h, w, squares)
    this.reduce('sum', [squares])
  }

  /** Each rank batches its steps by its own clock. Skipping those that follow a halt makes all end on the same one. */
  record(scope: Scope, stop: Scalar, body: () => void): Replay {
    const replay = this.local.record(scope, stop, body)
    return () => {
      if (!this.communicator.halted) replay()
    }
  }

  /** One all-reduce of `count` scalars from each of the outputs. */
  private reduce(operator: 'sum' | 'max', outputs: readonly Scalar[], count = 1): void {
    const { hostTasks } = this.local
    const all = new Float64Array(2 * count * outputs.length)
    const runs = outputs.map((first, at) => ({ first, parts: all.subarray(2 * count * at, 2 * count * (at + 1)) }))
    hostTasks.run(() => {
      for (const { first, parts } of runs) hostTasks.read(first, parts)
      this.communicator[operator](all)
      for (const { first, parts } of runs) hostTasks.write(parts, first)
    })
  }
}
