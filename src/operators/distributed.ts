// A matrix that spans the ranks. Each multiplies its diagonal block while the values that the rest needs, its halo, travel.
import type { Backend } from '../backends/backend.js'
import { type Scalar, VALUE_TYPES, type Vector } from '../backends/handles.js'
import { allReduce } from '../backends/ranks.js'
import { type IndexedView, wholeOf } from '../backends/views.js'
import { messagesOf, type Share } from '../sparse/distributed/share.js'
import { widthOf } from '../sparse/types.js'
import { inField } from '../sparse/values.js'
import { type Placement, uploadMatrix } from './matrix.js'
import type { LinearOperator } from './operator.js'

const ONE = [1, 0] as const

/** `block` is `scale` times the share's. A rank may only send, only receive or do neither, and no view may be empty. */
export async function distributedMatrix(
  block: Required<LinearOperator>,
  share: Share,
  scale: number,
  placement: Placement,
): Promise<LinearOperator> {
  const { communicator, boundary, sent } = share
  if (communicator.size === 1) return block
  const { backend, scope } = placement
  const { views, hostTasks } = backend as Required<Backend>
  const { type } = block.domain
  const { field, single } = VALUE_TYPES[type]
  const zeros = (length: number): Vector => {
    const vector = backend.vector(scope, { length: Math.max(1, length), type })
    backend.zero(vector)
    return vector
  }
  /** Values on the backend, and the host's copy of them cut into a message for each neighbour. */
  const buffer = (length: number, neighbours: Share['sources']) => {
    const host = new (single ? Float32Array : Float64Array)(widthOf(field) * length)
    return { vector: zeros(length), host, messages: messagesOf(neighbours, host, widthOf(field)) }
  }
  const viewAt = (places: Int32Array): ((x: Vector) => IndexedView) => {
    const indices = views.allocate(scope, { length: Math.max(1, places.length), type: 'f32' })
    views.upload(places, indices, 0)
    return (x) => ({ ...wholeOf(x), indices })
  }
  const [outgoing, incoming] = [buffer(sent.length, share.targets), buffer(share.ghosts.length, share.sources)]
  const [atSent, atBoundary] = [viewAt(sent), viewAt(boundary)]
  // The coupling's product, and x, in the boundary rows.
  const [terms, xAtBoundary, termsDot] = [zeros(boundary.length), zeros(boundary.length), backend.scalars(scope)]
  const coupling = boundary.length > 0 && (await uploadMatrix(inField(share.coupling, field), type, placement, scale))
  let wait = (): void => {}

  const send = (x: Vector): void => {
    if (sent.length > 0) {
      views.move(sent.length, atSent(x), wholeOf(outgoing.vector))
      views.download(outgoing.vector, 0, outgoing.host)
    }
    wait = communicator.transfer(outgoing.messages, incoming.messages)
  }
  /** Adds the other ranks' terms to y and, if there is one, to `dot` = xᴴy. */
  const receive = (x: Vector, y: Vector, dot?: Scalar): void => {
    wait()
    if (!coupling) return
    views.upload(incoming.host, incoming.vector, 0)
    coupling.apply(incoming.vector, terms)
    views.combine(boundary.length, ONE, wholeOf(terms), ONE, atBoundary(y))
    if (!dot) return
    views.move(boundary.length, atBoundary(x), wholeOf(xAtBoundary))
    backend.dot(xAtBoundary, terms, termsDot)
    backend.binary(dot, '+', termsDot, dot)
  }

  const space = { ...block.domain, ranks: communicator }
  return {
    domain: space,
    range: space,
    apply(x, y) {
      hostTasks.run(() => send(x))
      block.apply(x, y)
      hostTasks.run(() => receive(x, y))
    },
    applyDot(x, y, out) {
      hostTasks.run(() => send(x))
      block.applyDot(x, y, out)
      hostTasks.run(() => receive(x, y, out))
      allReduce(backend, communicator, 'sum', [out])
    },
  }
}
