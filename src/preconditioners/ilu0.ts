import { analyseIncomplete, ownPattern } from './incomplete.js'
import type { Builder } from './preconditioner.js'

/** M = LU, equal to A on A's pattern and its diagonal, and with no entries elsewhere in L or U. */
export const ilu0: Builder = {
  sweeps: true,
  colors: true,
  blocks: 'any',
  analyse: (A, needs, context) =>
    analyseIncomplete(A, 'ilu0', (B, pacer) => ownPattern(B, false, pacer), { ...needs, definite: false }, context),
}
