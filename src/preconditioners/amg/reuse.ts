// New values may keep the aggregates and the transfers, which depend on a matrix only through D⁻¹A.
import type { Pacer } from '../../runtime/pacer.js'
import type { Scope } from '../../runtime/scope.js'
import { locate } from '../../sparse/search.js'
import { type CsrMatrix, widthOf } from '../../sparse/types.js'
import { magnitudeAt } from '../../sparse/values.js'
import type { SetupMatrix } from '../setup-matrix.js'
import type { Kept } from './hierarchy.js'

/** No row of D⁻¹A may have moved by more than this share of its 1-norm. */
const MOST_CHANGE = 0.15
/** Unless A is Hermitian, the restriction also depends on its rows' sizes, whose growth may differ by at most this factor. */
const MOST_SPREAD = 2

export class KeptCoarsenings {
  private readonly scope: Scope
  private last: { kept: Kept; host: CsrMatrix; hermitian: boolean } | undefined

  constructor(owner: Scope) {
    this.scope = owner.inner()
  }

  /** The kept coarsenings if they suit this matrix, or else an empty set for it to fill. */
  async for(A: SetupMatrix, pacer: Pacer): Promise<Kept> {
    const { last, scope } = this
    const hermitian = !(await A.analysis(pacer)).symmetry.asymmetry
    const comparable = last?.kept.complete && last.hermitian === hermitian
    if (comparable && (await areAlike(last.host, A.host, hermitian, pacer))) return last.kept
    scope.clear()
    this.last = { kept: { scope, coarsenings: [], complete: false }, host: A.host, hermitian }
    return this.last.kept
  }
}

/** Whether two matrices on one pattern have nearly the same D⁻¹A. */
async function areAlike(old: CsrMatrix, A: CsrMatrix, hermitian: boolean, pacer: Pacer): Promise<boolean> {
  const [{ rows, rowPtr, values }, oldValues, width] = [A, old.values, widthOf(A.field)]
  let [alike, least, most] = [true, Number.POSITIVE_INFINITY, 0]
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end && alike; row++) {
      const diagonal = locate(A, row, row)
      const growth = diagonal < 0 ? 1 : magnitudeAt(A, diagonal) / magnitudeAt(old, diagonal)
      let size = 0
      let change = 0
      for (let k = width * rowPtr[row], to = width * rowPtr[row + 1]; k < to; k++) {
        size += Math.abs(values[k])
        change += Math.abs(values[k] - growth * oldValues[k])
      }
      least = Math.min(least, growth)
      most = Math.max(most, growth)
      alike = change <= MOST_CHANGE * size && (hermitian || most <= MOST_SPREAD * least)
    }
    return alike
  })
  return alike
}
