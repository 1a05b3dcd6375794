// From a sketch of a method, and what the user named, to all that its preconditioner is built from.
import type { Settings } from '../options/schema.js'
import { PRECONDITIONERS, type PreconditionerName, parametersOf } from '../preconditioners/index.js'
import type { ParameterValues, Recipe } from '../preconditioners/preconditioner.js'
import type { SetupMatrix } from '../preconditioners/setup-matrix.js'
import { SOLVERS, type SolverName } from '../solvers/index.js'
import type { OrderingName } from '../sparse/orderings/index.js'
import type { ScalingName } from '../sparse/scalings/index.js'

export interface Method {
  readonly solver: SolverName
  readonly precond: PreconditionerName
  readonly reorder: OrderingName
  readonly scale: ScalingName
  readonly parameters: ParameterValues
  /** Where `auto` sets one in place of `--shift auto`. */
  readonly shift?: number
  readonly why: string
}

/** A method that leaves out what it has no wish about. */
export type Sketch = Pick<Method, 'solver' | 'precond' | 'why'> & Partial<Method>

export function isAutomatic({ solver, precond }: Settings): boolean {
  return solver === 'auto' || precond === 'auto'
}

/** Whether its preconditioner is a factor that can be made as close as one likes. */
export function isThreshold({ precond }: Method): boolean {
  return precond === 'ilut'
}

/** Whether M = A. */
export function isComplete({ parameters: { dropTol, fillFactor }, shift }: Method): boolean {
  return dropTol === 0 && fillFactor === undefined && !shift
}

function needsDefinite({ solver, precond }: Method): boolean {
  return SOLVERS[solver].hermitian && PRECONDITIONERS[precond].definiteForm === true
}

export function samePreconditioner(a: Method, b: Method): boolean {
  const [first, second] = [a, b].map((method) => {
    const { precond, reorder, scale, parameters, shift } = method
    return JSON.stringify([precond, reorder, scale, parameters, shift, needsDefinite(method)])
  })
  return first === second
}

/** Puts in what the user named, and then the defaults. */
export function withChoices(sketch: Sketch, settings: Settings): Method {
  const { solver, precond, why } = sketch
  const reorder = settings.reorder === 'auto' ? (sketch.reorder ?? 'none') : settings.reorder
  const scale = settings.scale === 'auto' ? (sketch.scale ?? 'none') : settings.scale
  const parameters = parametersOf(PRECONDITIONERS[precond], settings, sketch.parameters)
  const shift = settings.shift === 'auto' ? sketch.shift : undefined
  return { solver, precond, reorder, scale, parameters, shift, why }
}

/** The size of the blocks that a method's preconditioner works in. */
export function blockSizeOf({ precond, reorder, scale }: Method, A: SetupMatrix, settings: Settings): number {
  const { blocks } = PRECONDITIONERS[precond]
  if (!blocks || (blocks === 'asked' && settings.blockSize === 'auto')) return 1
  // Matching breaks blocks up, and one that overhangs the matrix cannot leave its end.
  return scale === 'matching' || (reorder !== 'none' && A.host.rows % A.blockSize > 0) ? 1 : A.blockSize
}

/** `anyOrder` is false where a null space, or other ranks, know only the user's. */
export function recipeOf(method: Method, A: SetupMatrix, settings: Settings, anyOrder: boolean): Recipe {
  const { precond, reorder, scale, parameters, shift = settings.shift } = method
  return {
    ...{ precond, reorder, scale, parameters, shift },
    definite: needsDefinite(method),
    inBlocks: blockSizeOf(method, A, settings) > 1,
    // These orders suit the product too.
    iterateReordered: anyOrder && (reorder === 'color' || reorder === 'rcm'),
  }
}
