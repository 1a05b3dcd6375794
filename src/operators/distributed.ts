// A matrix that spans the ranks. Each multiplies its diagonal block while the values that the rest needs, its halo, travel.
import type { Backend } from '../backends/backend.js'
import { VALUE_TYPES, type Vector } from '../backends/handles.js'
import { allReduce } from '../backends/ranks.js'
import { wholeOf } from '../backends/views.js'
import type { Share } from '../sparse/distributed/share.js'
import { inField } from '../sparse/values.js'
import { exchangeOf, viewAt, zeros } from './exchange.js'
import { type MatrixOperator, type Placement, uploadMatrix } from './matrix.js'

const ONE = [1, 0] as const

/** The operator of `scale` times the whole matrix. `block` is this rank's diagonal block, already scaled. */
export async function distributedMatrix(
  block: MatrixOperator,
  share: Share,
  scale: number,
  placement: Placement,
): Promise<MatrixOperator> {
  const { communicator, boundary } = share
  if (communicator.size === 1) return block
  const { backend, scope } = placement
  const { views, hostTasks } = backend as Required<Backend>
  const { type } = block.domain
  const { field } = VALUE_TYPES[type]
  const { fetch } = exchangeOf(share, type, placement)
  const atBoundary = viewAt(placement, boundary)
  // In the boundary rows: the coupling's product, and another vector's values.
  const [terms, picked, atGhosts] = [boundary, boundary, share.ghosts].map(({ length }) =>
    zeros(placement, length, type),
  )
  const termsDot = backend.scalars(scope)
  const coupling = boundary.length > 0 && (await uploadMatrix(inField(share.coupling, field), type, placement, scale))
  const pick = (x: Vector): void => views.move(boundary.length, atBoundary(x), wholeOf(picked))
  const addTerms = (factor: number, y: Vector): void =>
    views.combine(boundary.length, [factor, 0], wholeOf(terms), ONE, atBoundary(y))
  let receive = (): void => {}

  /**
   * Runs `ofBlock` while the halo travels. Then, if this rank is coupled to others, computes `terms` and runs
   * `ofTerms`.
   */
  const overlapped = (x: Vector, ofBlock: () => void, ofTerms: () => void): void => {
    hostTasks.run(() => {
      receive = fetch(x, atGhosts)
    })
    ofBlock()
    hostTasks.run(() => {
      receive()
      if (!coupling) return
      coupling.apply(atGhosts, terms)
      ofTerms()
    })
  }

  return {
    domain: { ...block.domain, ranks: communicator },
    range: { ...block.range, ranks: communicator },
    apply(x, y) {
      const ofTerms = (): void => addTerms(1, y)
      overlapped(x, () => block.apply(x, y), ofTerms)
    },
    applyDot(x, y, out) {
      const ofTerms = (): void => {
        addTerms(1, y)
        pick(x)
        backend.dot(picked, terms, termsDot)
        backend.binary(out, '+', termsDot, out)
      }
      overlapped(x, () => block.applyDot(x, y, out), ofTerms)
      allReduce(backend, communicator, 'sum', [out])
    },
    residual(b, x, r) {
      const ofTerms = (): void => addTerms(-1, r)
      overlapped(x, () => block.residual(b, x, r), ofTerms)
    },
    relax(omega, d, b, x, y) {
      const ofTerms = (): void => {
        pick(d)
        backend.pointwise(picked, terms, terms)
        addTerms(-omega, y)
      }
      overlapped(x, () => block.relax(omega, d, b, x, y), ofTerms)
    },
  }
}
