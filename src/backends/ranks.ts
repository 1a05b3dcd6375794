// A backend as one rank of many. A vector is this rank's rows of it, every rank has every scalar, and only sums need the others.
import type { Communicator } from '../runtime/communicator.js'
import type { Backend } from './backend.js'
import type { Scalar } from './handles.js'
import type { HostTasks } from './host-tasks.js'

/** The same backend, with the same handles, whose reductions span the ranks of their vectors' space. */
export function acrossRanks(local: Backend, communicator: Communicator): Backend {
  if (communicator.size === 1) return local
  const own: Partial<Backend> = {
    dot(x, y, out) {
      local.dot(x, y, out)
      allReduce(local, x.space.ranks, 'sum', [out])
    },
    maxAbs(x, out) {
      local.maxAbs(x, out)
      allReduce(local, x.space.ranks, 'max', [out])
    },
    advance(alpha, p, q, x, r, squares, next) {
      local.advance(alpha, p, q, x, r, squares, next)
      allReduce(local, r.space.ranks, 'sum', next ? [squares, next.rho] : [squares])
    },
    multiDot(V, count, w, h, gram) {
      local.multiDot(V, count, w, h, gram)
      allReduce(local, w.space.ranks, 'sum', [h, gram], count)
    },
    multiAxpy(sign, V, count, h, w, squares) {
      local.multiAxpy(sign, V, count, h, w, squares)
      allReduce(local, w.space.ranks, 'sum', [squares])
    },
    // Each rank batches its steps by its own clock. Skipping those that follow a halt makes all end on the same one.
    record(scope, stop, body) {
      const replay = local.record(scope, stop, body)
      return () => {
        if (!communicator.halted) replay()
      }
    },
  }
  return new Proxy(local, {
    get(_, name: keyof Backend) {
      const member = own[name] ?? local[name]
      return typeof member === 'function' ? member.bind(local) : member
    },
  })
}

/** Enqueues one all-reduce of `count` scalars from each of the outputs. */
export function allReduce(
  local: Backend,
  ranks: Communicator | undefined,
  operation: 'sum' | 'max',
  outputs: readonly Scalar[],
  count = 1,
): void {
  if (!ranks) return
  const hostTasks = local.hostTasks as HostTasks
  const all = new Float64Array(2 * count * outputs.length)
  const runs = outputs.map((first, at) => ({ first, parts: all.subarray(2 * count * at, 2 * count * (at + 1)) }))
  hostTasks.run(() => {
    for (const { first, parts } of runs) hostTasks.read(first, parts)
    ranks[operation](all)
    for (const { first, parts } of runs) hostTasks.write(parts, first)
  })
}
