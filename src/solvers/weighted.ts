import type { Vector } from '../backends/handles.js'
import type { Problem } from './solver.js'

/** The system DAx = Db with the preconditioner DM, where D is the problem's weights or, without any, the identity. */
export function weighted({ backend, A, M, weights }: Problem) {
  const weigh = (v: Vector): void => weights && backend.pointwise(weights.D, v, v)
  return {
    /** v = Dv */
    weigh,
    /** z = (DM)⁻¹v. It may overwrite `room`, which may be v. */
    precondition(v: Vector, room: Vector, z: Vector): void {
      if (weights) backend.pointwise(weights.inverseD, v, room)
      M.apply(weights ? room : v, z)
    },
    /** w = DAz */
    multiply(z: Vector, w: Vector): void {
      A.apply(z, w)
      weigh(w)
    },
  }
}
