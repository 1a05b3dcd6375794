// How many steps a method will take, as far as can be told before it has taken any. The policy corrects this as it goes.
import type { Settings } from '../options/schema.js'
import { SOLVERS } from '../solvers/index.js'
import type { Method } from './choices.js'
import { type Family, familyOf } from './prices.js'
import type { Situation } from './situation.js'

/** The steps of each family, from those that an incomplete factor takes. */
const STEPS: Record<Family, (usual: number, method: Method, situation: Situation, settings: Settings) => number> = {
  diagonal: (usual) => 3.5 * usual,
  inverse: (usual) => 1.5 * usual,
  incomplete: (usual) => usual,
  threshold: (usual, { parameters }) => (2 * usual) / (parameters.fillFactor ?? 10),
  multigrid(usual, _, { profile }, { coordinates, nearNullSpace }) {
    if (coordinates !== undefined || nearNullSpace !== undefined) return 40
    return { diffusion: 25, smooth: usual / 3, other: usual / 1.5 }[profile().rows]
  },
  schur: (_usual, _method, { symmetry }) => (symmetry === 'general' ? 200 : 70),
  // Under MPI it is only that of each rank's block.
  complete: (usual, _, { machine }) => (machine.ranks > 1 ? usual / 2 : 1.5),
}

/** How many times as many steps a factor without pivoting takes, by the diagonal. */
const HARDNESS = { 'one sign': 1, 'both signs': 3, gaps: 5 }

/** How many times their expected steps two kinds of method have needed. */
export interface Surprises {
  /** It tells as much of any method that takes more steps on a deeper graph. */
  readonly diagonal: number
  /** It tells less of a stronger method. */
  readonly incomplete: number
}

export const NO_SURPRISES: Surprises = { diagonal: 1, incomplete: 1 }

export function expectedSteps(method: Method, situation: Situation, settings: Settings, seen = NO_SURPRISES): number {
  const { depth, rows, slack } = situation.profile()
  // Each step carries a load a level or so further, and a diagonal with slack damps it on the way.
  const usual = rows === 'diffusion' ? 60 + 2 * Math.min(depth, 3 / Math.sqrt(slack)) : 150 + 3 * depth
  const family = familyOf(method)
  const surprise = Math.max(seen.diagonal, family === 'diagonal' ? seen.incomplete : Math.sqrt(seen.incomplete))
  const hardness = HARDNESS[situation.diagonal] * surprise
  const steps = STEPS[family](usual * hardness, method, situation, settings)
  return steps / SOLVERS[method.solver].products
}
