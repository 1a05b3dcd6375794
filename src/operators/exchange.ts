// Values of vectors on their way between ranks. They pass through the host, so all of this belongs in a host task.
import type { Backend } from '../backends/backend.js'
import { VALUE_TYPES, type ValueType, type Vector } from '../backends/handles.js'
import { type IndexedView, wholeOf } from '../backends/views.js'
import { type Halo, messagesOf, type Neighbour } from '../sparse/distributed/halo.js'
import { widthOf } from '../sparse/types.js'
import type { Placement } from './matrix.js'
import type { LinearOperator } from './operator.js'

/** A vector of zeros. No vector may be empty, so for a length of 0 it has one unused value. */
export function zeros({ backend, scope }: Placement, length: number, type: ValueType): Vector {
  const vector = backend.vector(scope, { length: Math.max(1, length), type })
  backend.zero(vector)
  return vector
}

/** Gives any vector's values at these places. */
export function viewAt({ backend, scope }: Placement, places: Int32Array): (x: Vector) => IndexedView {
  const { views } = backend as Required<Backend>
  const indices = views.allocate(scope, { length: Math.max(1, places.length), type: 'f32' })
  views.upload(places, indices, 0)
  return (x) => ({ ...wholeOf(x), indices })
}

/** The two directions of a halo exchange. Each starts the messages, and returns a function that waits for them. */
export function exchangeOf(halo: Halo, type: ValueType, placement: Placement) {
  const { communicator, sent, ghosts } = halo
  const { views } = placement.backend as Required<Backend>
  const { field, single } = VALUE_TYPES[type]
  const buffer = (length: number, neighbours: readonly Neighbour[]) => {
    const host = new (single ? Float32Array : Float64Array)(widthOf(field) * length)
    return { host, messages: messagesOf(neighbours, host, widthOf(field)) }
  }
  const [own, theirs] = [buffer(sent.length, halo.targets), buffer(ghosts.length, halo.sources)]
  const [packed, atSent] = [zeros(placement, sent.length, type), viewAt(placement, sent)]
  return {
    /** Fills `atGhosts` with the other ranks' values of x. */
    fetch(x: Vector, atGhosts: Vector): () => void {
      if (sent.length > 0) {
        views.move(sent.length, atSent(x), wholeOf(packed))
        views.download(packed, 0, own.host)
      }
      const wait = communicator.transfer(own.messages, theirs.messages)
      return () => {
        wait()
        if (ghosts.length > 0) views.upload(theirs.host, atGhosts, 0)
      }
    },
    /** Sends `atGhosts` back into the owners' x. Each row must be a ghost of only one rank. */
    giveBack(atGhosts: Vector, x: Vector): () => void {
      if (ghosts.length > 0) views.download(atGhosts, 0, theirs.host)
      const wait = communicator.transfer(theirs.messages, own.messages)
      return () => {
        wait()
        if (sent.length === 0) return
        views.upload(own.host, packed, 0)
        views.move(sent.length, wholeOf(packed), atSent(x))
      }
    },
  }
}

/** `into` moves a vector's rows to the ranks that have them as the ghosts of `route`, and `back` returns them. */
export function redistribution(
  route: Halo,
  type: ValueType,
  placement: Placement,
): { into: LinearOperator; back: LinearOperator } {
  const { hostTasks } = placement.backend as Required<Backend>
  const { fetch, giveBack } = exchangeOf(route, type, placement)
  const [here, there] = [route.sent, route.ghosts].map(({ length }) => ({ length: Math.max(1, length), type }))
  return {
    into: { domain: here, range: there, apply: (x, y) => hostTasks.run(() => fetch(x, y)()) },
    back: {
      domain: there,
      range: here,
      apply(x, y) {
        // Unlike a move, this also clears what a backend keeps after the values.
        placement.backend.zero(y)
        hostTasks.run(() => giveBack(x, y)())
      },
    },
  }
}
