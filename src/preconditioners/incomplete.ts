// What the factors on a fixed pattern share. The shift follows Manteuffel, An incomplete factorization technique for positive
// definite linear systems, Math. Comp. 34 (1980): a large enough α makes A + α·diag(A) dominant, and then no pivot fails.
import type { Source } from '../backends/handles.js'
import { factorOperator } from '../operators/factor.js'
import type { Pacer } from '../runtime/pacer.js'
import { locate } from '../sparse/search.js'
import { hermitianFromLower, storeDiagonal } from '../sparse/transforms.js'
import { type CsrMatrix, widthOf } from '../sparse/types.js'
import { magnitudeAt } from '../sparse/values.js'
import { type BadPivot, type BuildContext, costOf, type Factored, type Needs, type Plan } from './preconditioner.js'
import type { SetupMatrix } from './setup-matrix.js'

const FIRST_SHIFT = 1e-3
/** Beyond this the factor is only an expensive Jacobi. */
const LAST_SHIFT = 1e3

/** The entries of A on the factor's pattern, with zeros stored where it has none. */
export type OnFactorPattern = (A: SetupMatrix, pacer: Pacer) => Promise<CsrMatrix>

/** Lays out L·D·U on the backend, with U = Lᴴ if it is to be `definite`. */
export async function analyseIncomplete(
  analysed: SetupMatrix,
  name: string,
  onFactorPattern: OnFactorPattern,
  { definite, shift, inBlocks, colored }: Needs,
  { backend, scope, pacer }: BuildContext,
): Promise<Plan> {
  const sourceOf = async (A: SetupMatrix, pacer: Pacer): Promise<Source> => {
    const B = await A.derive(name, async () => {
      const host = await onFactorPattern(A, pacer)
      return host === A.host ? A.definition : { host, blockSize: A.blockSize }
    })
    const blocks = inBlocks ? await B.blocks(pacer) : undefined
    return { staged: await B.staged(pacer), scale: A.scale, hermitian: false, blocks, colored }
  }
  const first = await sourceOf(analysed, pacer)
  const factor = await backend.analyse(scope, first, definite ? 'ic0' : 'ilu0', analysed.space.type, pacer)
  return {
    cost: costOf(analysed.host, first.staged.host.colIdx.length),
    async factor(A, { pacer }) {
      const source = await sourceOf(A, pacer)
      const mendable = (row: number): boolean => {
        const k = locate(A.host, row, row)
        return k >= 0 && (definite ? A.scale * A.host.values[widthOf(A.host.field) * k] : magnitudeAt(A.host, k)) > 0
      }
      return withShift(shift, definite ? 'positive' : 'nonzero', mendable, async (shift) => {
        const badRow = await backend.factorize(source, shift, factor, pacer)
        return badRow ?? { ok: true, M: factorOperator(backend, factor), facts: { shift } }
      })
    },
  }
}

/** Raises an automatic shift for as long as `attempt` gives a row with a bad pivot that is `mendable`. */
export async function withShift(
  asked: Needs['shift'],
  needs: BadPivot['needs'],
  mendable: (row: number) => boolean,
  attempt: (shift: number) => Promise<Factored | number>,
): Promise<Factored> {
  for (let shift = asked === 'auto' ? 0 : asked; ; shift = Math.max(FIRST_SHIFT, 2 * shift)) {
    const badRow = await attempt(shift)
    if (typeof badRow !== 'number') return badRow
    if (asked !== 'auto' || shift > LAST_SHIFT || !mendable(badRow)) return { ok: false, why: { badRow, needs, shift } }
  }
}

/**
 * A with its whole diagonal stored. For a `definite` factor, an A that is not Hermitian is replaced by its lower
 * triangle, mirrored.
 */
export async function ownPattern(A: SetupMatrix, definite: boolean, pacer: Pacer): Promise<CsrMatrix> {
  const { symmetry, missingDiagonals } = await A.analysis(pacer)
  const host = definite && !symmetry.paired ? await hermitianFromLower(A.host, pacer) : A.host
  return storeDiagonal(host, missingDiagonals, pacer)
}
