// What the factors share. The shift follows Manteuffel, An incomplete factorization technique for positive definite
// linear systems, Math. Comp. 34 (1980): a large enough α makes A + α·diag(A) dominant, and then no pivot fails.
import { type FactorKind, VALUE_TYPES } from '../backends/handles.js'
import { withScope } from '../runtime/scope.js'
import { blockPattern } from '../sparse/blocks.js'
import type { CsrMatrix } from '../sparse/types.js'
import type { BadPivot, Preconditioner, PreconditionerContext } from './preconditioner.js'

const FIRST_SHIFT = 1e-3
/** Beyond this the factor is only an expensive Jacobi. */
const LAST_SHIFT = 1e3

/** Factors `matrix` on its own pattern, on the backend. */
export function incompleteFactor(
  kind: FactorKind,
  matrix: CsrMatrix,
  shiftCanMend: (row: number) => boolean,
  context: PreconditionerContext,
): Promise<Preconditioner | BadPivot> {
  const { backend, scope, space, host, scale, pacer } = context
  return withScope(async (scratch) => {
    const staged = matrix === host ? await context.staged() : await backend.stage(scratch, matrix, pacer)
    const blocks =
      context.blocks && matrix !== host ? await blockPattern(matrix, context.blocks.size, pacer) : context.blocks
    const source = { staged, scale, hermitian: kind === 'ic0', blocks }
    const factor = await backend.analyse(scope, source, kind, space.type, pacer)
    const M: Preconditioner = { apply: (r, z) => backend.solveFactor(factor, r, z) }
    backend.memory?.expect(4 * VALUE_TYPES[space.type].bytes * space.length) // The solver's vectors come next.
    const attempt = async (shift: number) => (await backend.factorize(source, shift, factor, pacer)) ?? M
    return withShift(context.shift, shiftCanMend, attempt)
  })
}

/** Raises an automatic shift for as long as `attempt` gives a row with a bad pivot that `shiftCanMend`. */
export async function withShift(
  asked: 'auto' | number,
  shiftCanMend: (row: number) => boolean,
  attempt: (shift: number) => Promise<Preconditioner | number>,
): Promise<Preconditioner | BadPivot> {
  for (let shift = asked === 'auto' ? 0 : asked; ; shift = Math.max(FIRST_SHIFT, 2 * shift)) {
    const result = await attempt(shift)
    if (typeof result !== 'number') return { ...result, shift }
    if (asked !== 'auto' || shift > LAST_SHIFT || !shiftCanMend(result)) return { badRow: result, shift }
  }
}
