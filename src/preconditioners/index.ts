import { amg } from './amg/index.js'
import { direct } from './direct/index.js'
import { fsai } from './fsai.js'
import { ic0 } from './ic0.js'
import { ilu0 } from './ilu0.js'
import { iluk } from './iluk.js'
import { ilut } from './ilut.js'
import { jacobi } from './jacobi.js'
import { none } from './none.js'
import type { BuildContext, Builder, Needs, ParameterValues, Plan, Recipe } from './preconditioner.js'
import { rearranged } from './rearranged.js'
import { schur } from './schur/index.js'
import type { SetupMatrix } from './setup-matrix.js'
import { ssor } from './ssor.js'

const BUILDERS = { none, jacobi, ssor, ic0, ilu0, iluk, ilut, fsai, amg, direct, schur }

export type PreconditionerName = keyof typeof BUILDERS
export const PRECONDITIONERS: Record<PreconditionerName, Builder> = BUILDERS
export const PARAMETERS = { ...iluk.parameters, ...ilut.parameters, ...ssor.parameters, ...amg.parameters }

/** A builder's own parameters: as they were given, or else as `auto` suggests, or else their defaults. */
export function parametersOf(builder: Builder, given: object = {}, suggested: ParameterValues = {}): ParameterValues {
  const values = given as ParameterValues
  if (builder.settle) return builder.settle(values, suggested)
  const declared = Object.entries(builder.parameters ?? {})
  return Object.fromEntries(declared.map(([name, { schema }]) => [name, schema.parse(values[name] ?? suggested[name])]))
}

/** The context in which a recipe names any preconditioner of the table. */
export function buildContext(resources: Omit<BuildContext, 'analyse'>): BuildContext {
  const context = { ...resources, analyse: (A: SetupMatrix, recipe: Recipe) => analyse(A, recipe, context) }
  return context
}

async function analyse(A: SetupMatrix, recipe: Recipe, context: BuildContext): Promise<Plan> {
  const builder = PRECONDITIONERS[recipe.precond as PreconditionerName]
  const { reorder, scale = 'none', shift = 'auto', definite = false, inBlocks = false, double = false } = recipe
  const params: Needs = { ...parametersOf(builder, recipe.parameters), shift, definite, inBlocks, double }
  const colorable = builder.colors && reorder === 'color' && scale === 'none'
  const colored = colorable && (await context.backend.canColor(await A.staged(context.pacer)))
  if (!builder.orders && !colored) return rearranged(builder, recipe).analyse(A, params, context)
  const withOrder = { ...params, reorder, colored }
  return rearranged(builder, { ...recipe, reorder: 'none' }).analyse(A, withOrder, context)
}
