// From a sketch of a method, and what the user named, to all that its preconditioner is built from.
import { DEFAULT_RESTART, type Settings } from '../options/schema.js'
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
  readonly restart: number
  /** Where `auto` sets one in place of `--shift auto`. */
  readonly shift?: number
  readonly why: string
}

/** A method that leaves out what it has no wish about. */
export type Sketch = Pick<Method, 'solver' | 'precond' | 'why'> & Partial<Method>

export function isAutomatic({ solver, precond }: Settings): boolean {
  return solver === 'auto' || precond === 'auto'
}

/** Whether the method may gain by a symmetry that only fixed rows break. One that is named in full and needs none runs on A. */
export function wantsSymmetry(settings: Settings): boolean {
  const named = settings.solver === 'auto' ? undefined : SOLVERS[settings.solver]
  return isAutomatic(settings) || Boolean(named?.hermitian || named?.symmetric)
}

/** The preconditioner that is built for a method: `ilut` that drops nothing is `direct`. */
export function builtAs({
  precond,
  parameters,
}: Pick<Method, 'precond' | 'parameters'>): Pick<Method, 'precond' | 'parameters'> {
  const whole = parameters.dropTol === 0 && parameters.fillFactor === undefined
  return whole ? { precond: 'direct', parameters: {} } : { precond, parameters }
}

/** Whether its preconditioner is a factor that can be made as close as one likes, or is complete. */
export function isThreshold({ precond }: Method): boolean {
  return precond === 'ilut' || precond === 'direct'
}

/** Whether M = A. */
export function isComplete(method: Method): boolean {
  return builtAs(method).precond === 'direct' && !method.shift
}

/** CG takes a complete factor as it is, so that GMRES can go on with the same one if A is indefinite. */
function needsDefinite(method: Method): boolean {
  const { precond } = builtAs(method)
  if (precond === 'direct' && method.solver === 'cg') return false
  return SOLVERS[method.solver].hermitian && PRECONDITIONERS[precond].definiteForm === true
}

const identities = new WeakMap<Method, string>()

function identityOf(method: Method): string {
  const { reorder, scale, shift } = method
  const identity =
    identities.get(method) ?? JSON.stringify([builtAs(method), reorder, scale, shift, needsDefinite(method)])
  identities.set(method, identity)
  return identity
}

export function samePreconditioner(a: Method, b: Method): boolean {
  return identityOf(a) === identityOf(b)
}

/** Puts in what the user named, and then the defaults. */
export function withChoices(sketch: Sketch, settings: Settings): Method {
  const { solver, precond, why } = sketch
  const parameters = parametersOf(PRECONDITIONERS[precond], settings, sketch.parameters)
  // A complete factor finds its own order and scaling.
  const wishes: Partial<Method> = builtAs({ precond, parameters }).precond === 'direct' ? {} : sketch
  const reorder = settings.reorder === 'auto' ? (wishes.reorder ?? 'none') : settings.reorder
  const scale = settings.scale === 'auto' ? (wishes.scale ?? 'none') : settings.scale
  const shift = settings.shift === 'auto' ? sketch.shift : undefined
  const restart = settings.restart ?? sketch.restart ?? DEFAULT_RESTART
  return { solver, precond, reorder, scale, parameters, restart, shift, why }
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
  const { reorder, scale, shift = settings.shift } = method
  const { precond, parameters } = builtAs(method)
  return {
    ...{ precond, scale, parameters, shift },
    reorder: PRECONDITIONERS[precond].orders && settings.reorder === 'auto' ? undefined : reorder,
    definite: needsDefinite(method),
    double: settings.precision === 'double',
    inBlocks: blockSizeOf(method, A, settings) > 1,
    // These orders suit the product too.
    iterateReordered: anyOrder && (reorder === 'color' || reorder === 'rcm'),
  }
}
