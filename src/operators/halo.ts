// The part of a product that needs other ranks' values.

import { type Matrix, type Scalar, VALUE_TYPES, type ValueType, type Vector } from '../backends/handles.js'
import type { LocalBackend } from '../backends/mpi/backend.js'
import { type IndexedView, wholeOf } from '../backends/views.js'
import type { Message } from '../runtime/communicator.js'
import type { Pacer } from '../runtime/pacer.js'
import { type Scope, withScope } from '../runtime/scope.js'
import { messagesOf, type Share } from '../sparse/distributed/share.js'
import { widthOf } from '../sparse/types.js'
import { inField } from '../sparse/values.js'

const ONE = [1, 0] as const

/** Values on the backend, and the host's copy of them cut into a message for each neighbour. */
interface Mailbag {
  readonly vector: Vector
  readonly host: Float32Array | Float64Array
  readonly messages: readonly Message[]
}

/** Its methods are for hostTasks. A rank may only send, only receive or do neither, and no view may be empty. */
export class Halo {
  private readonly outgoing: Mailbag
  private readonly incoming: Mailbag
  private readonly sent: Vector
  private readonly boundary: Vector
  /** The coupling's product, and x, in the boundary rows. */
  private readonly terms: Vector
  private readonly xAtBoundary: Vector
  private readonly termsDot: Scalar
  private coupling: Matrix | undefined
  private wait = (): void => {}

  private constructor(
    private readonly local: LocalBackend,
    private readonly share: Share,
    scope: Scope,
    type: ValueType,
  ) {
    const { field, single } = VALUE_TYPES[type]
    const vector = (length: number): Vector => {
      const made = local.vector(scope, { length: Math.max(1, length), type })
      local.zero(made)
      return made
    }
    const mailbag = (length: number, neighbours: Share['sources']): Mailbag => {
      const host = new (single ? Float32Array : Float64Array)(widthOf(field) * length)
      return { vector: vector(length), host, messages: messagesOf(neighbours, host, widthOf(field)) }
    }
    const indexSet = (indices: Int32Array): Vector => {
      const made = local.views.allocate(scope, { length: Math.max(1, indices.length), type: 'f32' })
      local.views.upload(indices, made, 0)
      return made
    }
    this.outgoing = mailbag(share.sent.length, share.targets)
    this.incoming = mailbag(share.ghosts.length, share.sources)
    this.sent = indexSet(share.sent)
    this.boundary = indexSet(share.boundary)
    this.terms = vector(share.boundary.length)
    this.xAtBoundary = vector(share.boundary.length)
    this.termsDot = local.scalars(scope)
  }

  /** For `scale` times the share's matrix. */
  static async build(
    local: LocalBackend,
    share: Share,
    scope: Scope,
    scale: number,
    type: ValueType,
    pacer: Pacer,
  ): Promise<Halo> {
    const halo = new Halo(local, share, scope, type)
    if (share.boundary.length === 0) return halo
    halo.coupling = await withScope(async (scratch) => {
      const staged = await local.stage(scratch, inField(share.coupling, VALUE_TYPES[type].field), pacer)
      return local.matrix(scope, { staged, scale, hermitian: false }, type, pacer)
    })
    return halo
  }

  /** Sets the values of x that the neighbours need on their way. */
  send(x: Vector): void {
    const { local, share, outgoing, incoming } = this
    if (share.sent.length > 0) {
      local.views.move(share.sent.length, { ...wholeOf(x), indices: this.sent }, wholeOf(outgoing.vector))
      local.views.download(outgoing.vector, 0, outgoing.host)
    }
    this.wait = share.communicator.transfer(outgoing.messages, incoming.messages)
  }

  /** Waits for theirs, and adds their terms to y and, if there is one, to `dot` = xᴴy. */
  receive(x: Vector, y: Vector, dot?: Scalar): void {
    const { local, coupling, incoming, terms, xAtBoundary, termsDot } = this
    this.wait()
    if (!coupling) return
    const atBoundary = (vector: Vector): IndexedView => ({ ...wholeOf(vector), indices: this.boundary })
    local.views.upload(incoming.host, incoming.vector, 0)
    local.multiply(coupling, incoming.vector, terms)
    local.views.combine(coupling.rows, ONE, wholeOf(terms), ONE, atBoundary(y))
    if (!dot) return
    local.views.move(coupling.rows, atBoundary(x), wholeOf(xAtBoundary))
    local.dot(xAtBoundary, terms, termsDot)
    local.binary(dot, '+', termsDot, dot)
  }
}
