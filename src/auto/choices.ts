import { DEFAULTS, type Settings } from '../options/schema.js'
import type { PreconditionerName } from '../preconditioners/index.js'
import { SOLVERS, type SolverName } from '../solvers/index.js'
import type { OrderingName } from '../sparse/orderings/index.js'
import type { ScalingName } from '../sparse/scalings/index.js'

export interface Method {
  readonly solver: SolverName
  readonly precond: PreconditionerName
  readonly reorder: OrderingName
  readonly scale: ScalingName
  /** Of `ilut`. With 0 and no fill factor it is complete. */
  readonly dropTol?: number
  readonly fillFactor?: number
  /** Where the policy sets one in place of `--shift auto`. */
  readonly shift?: number
  readonly why: string
}

/** A method that leaves out what it has no wish about. */
export type Sketch = Pick<Method, 'solver' | 'precond' | 'why'> & Partial<Method>

export function isAutomatic({ solver, precond }: Settings): boolean {
  return solver === 'auto' || precond === 'auto'
}

export function isComplete({ dropTol, fillFactor, shift }: Method): boolean {
  return dropTol === 0 && fillFactor === undefined && !shift
}

/** Whether two methods have the same preconditioner. */
export function preconditionerKey({ solver, precond, reorder, scale, dropTol, fillFactor, shift }: Method): string {
  const shape = precond === 'iluk' || precond === 'ilut' ? SOLVERS[solver].hermitian : undefined
  return [precond, reorder, scale, dropTol, fillFactor, shift, shape].join()
}

export function sameMethod(a: Method, b: Method): boolean {
  return a.solver === b.solver && preconditionerKey(a) === preconditionerKey(b)
}

/** Puts in what the user named, and then the defaults. */
export function withChoices(sketch: Sketch, settings: Settings): Method {
  const { solver, precond, why } = sketch
  const reorder = settings.reorder === 'auto' ? (sketch.reorder ?? 'none') : settings.reorder
  const scale = settings.scale === 'auto' ? (sketch.scale ?? 'none') : settings.scale
  if (precond !== 'ilut') return { solver, precond, reorder, scale, why }
  const dropTol = settings.dropTol ?? sketch.dropTol ?? DEFAULTS.dropTol
  const fillFactor = settings.fillFactor ?? (dropTol > 0 ? (sketch.fillFactor ?? DEFAULTS.fillFactor) : undefined)
  const shift = settings.shift === 'auto' ? sketch.shift : undefined
  return { solver, precond, reorder, scale, dropTol, fillFactor, shift, why }
}
