// An approximate inverse of the Schur complement S = D − CA⁻¹B. That inverse is close to linear in A, so it is a sum with a
// term for each of A's parts: stiffness, mass and convection.
import { uploadMatrix, uploadVector } from '../../operators/matrix.js'
import { type LinearOperator, operatorOn } from '../../operators/operator.js'
import { withScope } from '../../runtime/scope.js'
import { assemble } from '../../sparse/assembly/assemble.js'
import { minusProduct } from '../../sparse/product.js'
import { expandRows } from '../../sparse/transforms.js'
import { type HostVector, widthOf } from '../../sparse/types.js'
import { inverses, magnitudeAt, times } from '../../sparse/values.js'
import type { BuildContext } from '../preconditioner.js'
import type { Blocks } from './blocks.js'
import type { Inner, InnerSolvers } from './inner.js'
import { sampledTraits } from './sample.js'

/** For a stiffness matrix, CA⁻¹B is like so many times the diagonal of C·diag(A)⁻¹·B: 1 to 3, by the element. */
const STIFF_FACTOR = 2.5
/** The share of an error that each term's inner solver may leave. The commutator applies its own twice, around a difference. */
const ERROR_LEFT = { term: 0.3, commutator: 0.1 }
/** From this cell Péclet number on, the term for convection is worth its cost. */
export const CONVECTION_FROM = 0.02

export interface Ingredients {
  readonly blocks: Blocks
  readonly first: Inner
  readonly B: LinearOperator
  readonly solvers: InnerSolvers
}

export async function invertComplement(ingredients: Ingredients, context: BuildContext): Promise<LinearOperator> {
  const { blocks, first, B, solvers } = ingredients
  const { backend, scope, pacer } = context
  const { diagonal } = first
  const Q = { field: diagonal.field, values: inverses(diagonal, 1, 0) }
  const complementWith = async (weights: HostVector, onlyDiagonal = false) => ({
    host: await minusProduct(blocks.D, [blocks.C, weights, blocks.B], onlyDiagonal, pacer),
  })
  const convective = sampledTraits(blocks.A).convection >= CONVECTION_FROM
  const lumped = async () => {
    const left = convective ? ERROR_LEFT.commutator : ERROR_LEFT.term
    return (await solvers.invert('lumped', await complementWith(Q), left)).inverse
  }

  const terms: LinearOperator[] = []
  const massLike = first.precond === 'jacobi'
  if (massLike) terms.push(await lumped())
  else {
    const stiff = await complementWith({ ...Q, values: Q.values.map((value) => STIFF_FACTOR * value) }, true)
    terms.push((await solvers.invert('stiffness', stiff, ERROR_LEFT.term)).inverse)
    const smooth = await complementWith(times(await gainsOf(first, context), Q))
    terms.push((await solvers.invert('mass', smooth, ERROR_LEFT.term)).inverse)
  }
  if (convective) terms.push(await commutator(ingredients, Q, massLike ? terms[0] : await lumped(), context))

  const term = backend.vector(scope, B.domain)
  return operatorOn(B.domain, (r, z) => {
    terms[0].apply(r, z)
    for (const later of terms.slice(1)) {
      later.apply(r, term)
      backend.axpby(1, term, 1, z)
    }
  })
}

/**
 * For each row, the gain of A⁻¹ over diag(A)⁻¹ on a smooth load, and at least 1. A short time step or a nearby wall
 * keeps it small. It has a phase only if A is complex and not Hermitian.
 */
function gainsOf({ inverse, diagonal, hermitian }: Inner, context: BuildContext): Promise<HostVector> {
  const { backend } = context
  const { field } = diagonal
  const [space, width] = [inverse.domain, widthOf(field)]
  return withScope(async (scope) => {
    const response = backend.vector(scope, space)
    inverse.apply(await uploadVector(diagonal, space, { ...context, scope }), response)
    const gains = { field, values: await backend.download(response) }
    for (let row = 0; row < space.length; row++) {
      const size = magnitudeAt(gains, row)
      if (width === 2 && !hermitian && size > 1) continue
      gains.values[width * row + width - 1] = 0
      gains.values[width * row] = Math.max(size, 1)
    }
    return gains
  })
}

/**
 * −L⁻¹·CQNQB·L⁻¹, where N = (A − Aᵀ)/2, Q = diag(A)⁻¹ and L = D − CQB. This is the least-squares commutator, kept to the part
 * of A that the other terms leave: on the stiffness it would cost more steps with each refinement of the mesh.
 */
async function commutator(
  { blocks: { A, C }, B }: Ingredients,
  weights: HostVector,
  inverseL: LinearOperator,
  context: BuildContext,
): Promise<LinearOperator> {
  const { backend, scope, pacer } = context
  const rowIdx = expandRows(A.rowPtr)
  const shift = widthOf(A.field) - 1
  const values = A.values.map((value, at) => (rowIdx[at >> shift] === A.colIdx[at >> shift] ? 0 : -value / 2))
  const { type } = B.domain
  const minusN = await uploadMatrix(await assemble({ ...A, rowIdx, values }, pacer, 'skew'), type, context)
  const [toSecond, Q] = [await uploadMatrix(C, type, context), await uploadVector(weights, B.range, context)]
  const [u, v, p] = [B.range, B.range, B.domain].map((space) => backend.vector(scope, space))
  return operatorOn(B.domain, (r, z) => {
    inverseL.apply(r, p)
    B.apply(p, u)
    backend.pointwise(Q, u, u)
    minusN.apply(u, v)
    backend.pointwise(Q, v, v)
    toSecond.apply(v, p)
    inverseL.apply(p, z)
  })
}
