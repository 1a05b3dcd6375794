// What schur will cost, from the sizes of the blocks, before any is cut out.
import type { CsrMatrix } from '../../sparse/types.js'
import { type Cost, costOf } from '../preconditioner.js'
import type { Counts } from './blocks.js'
import { CONVECTION_FROM } from './complement.js'
import { FIELD, type Split } from './fields.js'
import { sampledTraits } from './sample.js'

/**
 * For each entry of a block: what is stored, and the multiplications of set-up with its measurement, and of the usual number
 * of inner steps.
 */
const PER_ENTRY = {
  jacobi: { stored: 1, setup: 20, step: 2 },
  amg: { stored: 1.5, setup: 90, step: 15 },
}
/** Set-up on the host, for each entry that is cut out and for each multiplication of CB. */
const ON_HOST = { entry: 15, product: 10 }
/** CB may take so many multiplications for each entry of the matrix, and this many in any case. */
const MOST_PRODUCTS = { perEntry: 100, free: 1e7 }

export function isTooDense(K: CsrMatrix, { products }: Counts): boolean {
  return products > MOST_PRODUCTS.perEntry * K.colIdx.length + MOST_PRODUCTS.free
}

/** Assumes that multigrid works. Where that proves too weak for a block, the block's complete factor costs extra. */
export function estimateCost(K: CsrMatrix, { fieldOf, sizes }: Split, { entries, products }: Counts): Cost {
  const [[A, B], [C, D]] = entries
  const { massLike, convection } = sampledTraits(K, (unknown) => fieldOf[unknown] === FIELD.FIRST)
  const commutators = Number(convection >= CONVECTION_FROM)
  // On a mesh, CB has a third to all of C's entries, and its diagonal.
  const complement = D + C / 2 + sizes[1]
  const cycled = (1 + commutators) * complement + (massLike ? 0 : D)
  const inner = (what: 'stored' | 'setup' | 'step'): number =>
    PER_ENTRY[massLike ? 'jacobi' : 'amg'][what] * A + PER_ENTRY.amg[what] * cycled
  const plain = B + 2 * K.rows + commutators * (A + B + C)
  const setup = inner('setup') + ON_HOST.entry * K.colIdx.length + ON_HOST.product * (1 + commutators) * products
  const step = inner('step') + plain + commutators * 2 * PER_ENTRY.amg.step * complement
  return { ...costOf(K, inner('stored') + plain, setup), step }
}
