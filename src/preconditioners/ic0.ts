import { analyseIncomplete, ownPattern } from './incomplete.js'
import type { Builder } from './preconditioner.js'

/** M = LLᴴ, kept as L·D·Lᴴ to spare the square roots, equal to A on the pattern of A's lower triangle. */
export const ic0: Builder = {
  hermitian: true,
  sweeps: true,
  colors: true,
  blocks: 'any',
  analyse: (A, needs, context) =>
    analyseIncomplete(A, 'ic0', (B, pacer) => ownPattern(B, true, pacer), { ...needs, definite: true }, context),
}
