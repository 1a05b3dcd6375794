// Sums over views, which may be empty.
import type { Reduction, View } from '../../backends/views.js'
import { exponentOf } from '../../sparse/values.js'
import type { Home } from './lifetime.js'

/** A sum of squares between these has lost nothing to overflow or underflow. */
const SAFE_SQUARES = [1e-280, 1e280]

export function reduce({ views }: Home, kind: Reduction, x: View, y = x, scale = 1): ArrayLike<number> {
  return x.length > 0 ? views.reduce(kind, x, y, scale) : [0, kind === 'largest' ? -1 : 0]
}

export function norm2(home: Home, x: View): number {
  const squares = reduce(home, 'squares', x)[0]
  if (squares > SAFE_SQUARES[0] && squares < SAFE_SQUARES[1]) return Math.sqrt(squares)
  const largest = reduce(home, 'largest', x)[0]
  if (largest === 0 || !Number.isFinite(largest)) return largest
  const scale = 2 ** -exponentOf(largest)
  return Math.sqrt(reduce(home, 'squares', x, x, scale)[0]) / scale
}
