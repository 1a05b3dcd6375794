// An approximate inverse of one block: the cheapest of Jacobi, multigrid and a complete factor that proves good enough.
import { matrixOperator, uploadVector } from '../../operators/matrix.js'
import { type LinearOperator, operatorOn } from '../../operators/operator.js'
import { withScope } from '../../runtime/scope.js'
import { diagonalOf } from '../../sparse/transforms.js'
import { type HostVector, lengthOf, widthOf } from '../../sparse/types.js'
import { magnitudeAt, noiseAt } from '../../sparse/values.js'
import type { BuildContext, InnerSummary, Recipe } from '../preconditioner.js'
import type { Definition, SetupMatrix } from '../setup-matrix.js'
import { signAt } from './fields.js'
import { degreeFor, repeated, spectrumOf } from './polynomial.js'
import { sampledTraits } from './sample.js'

/** A method that needs more steps than this is too weak for the block. */
const MOST_STEPS = { jacobi: 8, amg: 4 }
/** Jacobi's steps cost little beside an outer one, so they leave only this share of the error that is allowed. */
const JACOBI_SHARE = 0.55
/** A complete factor is preferred to weak multigrid up to this many multiplications for each entry of the block. */
const FACTOR_WORK = 1e5

export interface Inner extends Chosen {
  readonly diagonal: HostVector
  readonly hermitian: boolean
}

interface Chosen extends Pick<InnerSummary, 'precond' | 'steps'> {
  /** The approximate inverse of the block or, where M must be definite, of ± the block with a positive diagonal. */
  readonly inverse: LinearOperator
}

/** For each block, what was worked out from its pattern, such as a factor's order. New values reuse it. */
export type PatternCaches = Map<string, SetupMatrix['ofPattern']>

export class NoInverse extends Error {}

/** Builds the inverses of the blocks of one matrix. */
export class InnerSolvers {
  readonly summaries: InnerSummary[] = []

  constructor(
    private readonly whole: SetupMatrix,
    private readonly recipe: Omit<Recipe, 'precond'>,
    private readonly kept: PatternCaches,
    private readonly context: BuildContext,
  ) {}

  /** The result leaves about the share `left` of an error. */
  async invert(name: InnerSummary['block'], definition: Definition, left: number): Promise<Inner> {
    const { whole, kept, context } = this
    const block = await whole.derive(`schur's ${name}`, async () => definition)
    const diagonal = diagonalOf(block.host)
    const { symmetry, emptyRows } = await block.analysis(context.pacer)
    block.scale = commonerSign(diagonal)
    // Empty rows, and entries without mirror images, change the pattern that is factored.
    const key = [name, symmetry.paired, emptyRows].join()
    block.ofPattern = kept.get(key) ?? block.ofPattern
    kept.set(key, block.ofPattern)

    const { inverse, precond, steps } = await this.choose(block, noiseFor(diagonal), left)
    this.summaries.push({ block: name, rows: block.host.rows, precond, steps })
    const negated = operatorOn(block.space, (r, z) => {
      inverse.apply(r, z)
      context.backend.axpby(-1, z, 0, z)
    })
    const signed = block.scale < 0 && !this.recipe.definite ? negated : inverse
    return { inverse: signed, precond, steps, diagonal, hermitian: !symmetry.asymmetry }
  }

  private async choose(block: SetupMatrix, noise: HostVector, left: number): Promise<Chosen> {
    const { context } = this
    const { zeroDiagonals, emptyRows, entries } = await block.analysis(context.pacer)
    if (zeroDiagonals.length === emptyRows.length && sampledTraits(block.host).massLike) {
      const jacobi = await this.iterated('jacobi', block, noise, JACOBI_SHARE * left)
      if (jacobi?.enough) return jacobi
      jacobi?.free()
    }
    const cycle = await this.iterated('amg', block, noise, left)
    if (cycle?.enough) return cycle
    const plan = await context.analyse(block, { ...this.recipe, precond: 'direct' })
    if (cycle && plan.cost.setup > FACTOR_WORK * entries) return cycle
    cycle?.free()
    const factored = await plan.factor(block, context)
    if (!factored.ok) throw new NoInverse('schur can neither iterate on a block of this matrix, nor factor it.')
    return { inverse: factored.M, precond: 'direct', steps: 1 }
  }

  /** A fixed number of steps with this preconditioner. Undefined if it cannot be built, or diverges. */
  private async iterated(precond: keyof typeof MOST_STEPS, block: SetupMatrix, noise: HostVector, left: number) {
    const { backend, pacer } = this.context
    const scope = this.context.scope.inner()
    const context = { ...this.context, scope }
    const free = (): void => scope.clear()
    const factored = await (await context.analyse(block, { ...this.recipe, precond })).factor(block, context)
    if (!factored.ok) return void free()
    const pair = { A: matrixOperator(backend, await block.stored(scope, pacer)), M: factored.M }
    const { symmetry } = await block.analysis(pacer)
    const spectrum = await withScope(async (scope) => {
      const scratch = { backend, scope, pacer }
      return spectrumOf(pair, !symmetry.asymmetry, await uploadVector(noise, block.space, scratch), scratch)
    })
    if (spectrum.low === 0) return void free()
    const wanted = degreeFor(spectrum, left)
    const steps = Math.min(wanted, MOST_STEPS[precond])
    return { inverse: repeated(pair, spectrum, steps, context), precond, steps, enough: wanted === steps, free }
  }
}

function commonerSign(diagonal: HostVector): 1 | -1 {
  let balance = 0
  for (let row = 0, rows = lengthOf(diagonal); row < rows; row++) balance += signAt(diagonal, row)
  return balance < 0 ? -1 : 1
}

/** A load of the size of the diagonal's square root, which gives every row the same energy. */
function noiseFor(diagonal: HostVector): HostVector {
  const [values, width] = [new Float64Array(diagonal.values.length), widthOf(diagonal.field)]
  for (let row = 0; width * row < values.length; row++) {
    values[width * row] = noiseAt(row) * Math.sqrt(magnitudeAt(diagonal, row))
  }
  return { field: diagonal.field, values }
}
