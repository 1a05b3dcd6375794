import { type Matrix, type Precision, type Space, type Staged, type Vector, valueTypeOf } from '../backends/handles.js'
import type { BackendPair } from '../backends/pair.js'
import type { Pacer } from '../runtime/pacer.js'
import { Scope } from '../runtime/scope.js'
import { type Analysis, analyse } from '../sparse/analysis.js'
import type { BlockPattern } from '../sparse/blocks.js'
import type { Share } from '../sparse/distributed/share.js'
import { sameArrays } from '../sparse/equality.js'
import type { RowMeasures } from '../sparse/inspection.js'
import type { Arrangement } from '../sparse/rearrange.js'
import type { CsrMatrix } from '../sparse/types.js'
import type { NearNullSpace } from './amg/near-null-space.js'

/** What a matrix is made from, beside the backends that it is for. */
export interface Definition {
  readonly host: CsrMatrix
  readonly blockSize?: number
  readonly nearNullSpace?: NearNullSpace
  /** As the user gave them: 0 for an unknown of the first field, and 1 for one of the second. */
  readonly fields?: Uint8Array
  /** For messages: under MPI, where `host` starts in the whole matrix. */
  readonly firstRow?: number
  readonly whole?: Whole
}

/** The matrix over all ranks, of which `host` is this rank's diagonal block. */
export interface Whole {
  readonly share: Share
  /** Call it only after the whole matrix has been analysed. */
  readonly symmetry: () => Analysis['symmetry']
  /** What has been done to the block, and not yet to the rest of the share. */
  readonly arrangement?: Arrangement
}

/** A square matrix as set-up sees it. It works out each of its forms when that is first asked for. */
export class SetupMatrix {
  readonly host: CsrMatrix
  readonly space: Space
  /** The matrix is `scale` times `host`, stored in blocks of `blockSize`. Both are fixed before anything is built. */
  scale = 1
  blockSize: number
  /** What has been worked out from the pattern alone. A matrix with new values may take it over. */
  ofPattern = new Map<string, unknown>()
  /**
   * Results that the pattern and their key determine in full, so that a matrix which reuses them gets the same x as it
   * would alone.
   */
  symbolic = new Map<string, unknown>()
  /** What has been worked out from the values. */
  readonly ofValues = new Map<string, unknown>()

  private readonly scope: Scope
  private readonly scratch: Scope
  private readonly temporaries = new Map<string, unknown>()
  private shared: { matrix: Matrix; scope: Scope; holders: number } | undefined

  constructor(
    readonly definition: Definition,
    private readonly backends: BackendPair,
    private readonly precision: Precision,
    owner: Scope,
  ) {
    this.host = definition.host
    this.blockSize = definition.blockSize ?? 1
    this.space = { length: this.host.rows, type: valueTypeOf(this.host.field, precision) }
    this.scope = owner.inner()
    this.scratch = this.scope.inner()
  }

  /** The analysis of `host`, and the measures of its rows on the checker. */
  inspect(pacer: Pacer): Promise<RowMeasures<Vector> & { analysis: Analysis }> {
    const { host, backends } = this
    return remember(this.ofValues, 'inspection', async () => {
      const space = { length: host.rows, type: valueTypeOf(host.field, 'double') }
      const [rowMax, diagonal] = [0, 1].map(() => backends.checker.vector(this.scope, space))
      const staged = await this.staged(pacer, 'checker')
      const inspection = await backends.checker.inspect(staged, { rowMax, diagonal }, pacer)
      return { rowMax, diagonal, analysis: analyse(host, inspection) }
    })
  }

  async analysis(pacer: Pacer): Promise<Analysis> {
    return (await this.inspect(pacer)).analysis
  }

  /** Sets y to the inverse of the diagonal, with 1 in place of a zero on that of `host`. */
  async invertDiagonal(y: Vector, pacer: Pacer): Promise<void> {
    await this.backends.invertToMain(this.scale, (await this.inspect(pacer)).diagonal, 1 / this.scale, y)
  }

  /** Its blocks of this size. By default, those that it is stored in. */
  async blocks(pacer: Pacer, size = this.blockSize): Promise<BlockPattern | undefined> {
    if (size === 1) return undefined
    const find = async () => this.backends.main.findBlocks(await this.staged(pacer), size, pacer)
    return remember(this.ofPattern, `blocks of ${size}`, find)
  }

  /** `host` within a backend's reach. On a GPU that is a second copy, which stays until `dropTemporaries`. */
  staged(pacer: Pacer, on: 'main' | 'checker' = 'main'): Promise<Staged> {
    const backend = this.backends[on]
    return remember(this.temporaries, `on ${backend.name}`, () => backend.stage(this.scratch, this.host, pacer))
  }

  /** The matrix laid out for products on the main backend. All who ask share one, which lasts as long as any `scope`. */
  async stored(scope: Scope, pacer: Pacer): Promise<Matrix> {
    const shared = this.shared ?? (await this.share(pacer))
    shared.holders++
    scope.defer(() => {
      if (--shared.holders > 0) return
      shared.scope.clear()
      this.shared = undefined
    })
    return shared.matrix
  }

  /** A layout of its own for products, on either backend. */
  async layOut(scope: Scope, precision: Precision, on: 'main' | 'checker', pacer: Pacer): Promise<Matrix> {
    const { symmetry, diagonalSign } = await this.analysis(pacer)
    // Without a diagonal that shows each unknown's units, an entry that is small for its row may still matter.
    const [hermitian, nearlyHermitian] = [symmetry.exact, !symmetry.asymmetry && diagonalSign !== 0]
    const [staged, blocks] = [await this.staged(pacer, on), await this.blocks(pacer)]
    const source = { staged, scale: this.scale, hermitian, nearlyHermitian, blocks }
    return this.backends[on].matrix(scope, source, valueTypeOf(this.host.field, precision), pacer)
  }

  /** A matrix that is made from this one, such as a part of it or the same reordered. It stays until `dropTemporaries`. */
  derive(key: string, define: () => Promise<Definition>): Promise<SetupMatrix> {
    return remember(this.temporaries, key, async () => {
      const definition = await define()
      if (definition === this.definition) return this
      const derived = new SetupMatrix(definition, this.backends, this.precision, this.scratch)
      derived.scale = this.scale
      return derived
    })
  }

  /**
   * A matrix that takes this one's place for as long as `owner` lasts. It inherits the last substitute's analysis, if
   * that had its pattern.
   */
  withHost(host: CsrMatrix, owner: Scope): SetupMatrix {
    const substitute = new SetupMatrix({ ...this.definition, host }, this.backends, this.precision, owner)
    const last = this.ofPattern.get('substitute') as Pick<SetupMatrix, 'host' | 'ofPattern' | 'symbolic'> | undefined
    if (last && sameArrays(last.host, host, ['rowPtr', 'colIdx'])) {
      substitute.ofPattern = new Map(last.ofPattern)
      substitute.symbolic = last.symbolic
    }
    this.ofPattern.set('substitute', substitute)
    return substitute
  }

  dropTemporaries(): void {
    this.temporaries.clear()
    this.scratch.clear()
  }

  private async share(pacer: Pacer) {
    const scope = new Scope()
    const matrix = await this.layOut(scope, this.precision, 'main', pacer).catch((error: unknown) => {
      scope.clear()
      throw error
    })
    this.shared = { matrix, scope, holders: 0 }
    return this.shared
  }
}

/** What is kept under a key, which is made if need be. Work that fails leaves nothing. */
export async function remember<Value>(kept: Map<string, unknown>, key: string, make: () => Promise<Value>) {
  if (!kept.has(key)) kept.set(key, await make())
  return kept.get(key) as Value
}
