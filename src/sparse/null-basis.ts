// Orthonormal null vectors on the host. Those of different parts of the matrix share their storage, so that any number of
// parts takes one pass.
import type { Communicator } from '../runtime/communicator.js'
import { type Field, widthOf } from './types.js'

/** With less than this share of its norm left, a vector is a combination of those before it. */
const DEPENDENT = 1e-7

export class NullBasis {
  /** On each part, a layer is a null vector of norm 1, or zero. */
  private readonly layers: Float64Array[] = []
  /** The layer and the part of each vector. */
  private readonly places: [layer: number, part: number][] = []

  /** `labels` has the part of each of this rank's rows, or −1. */
  constructor(
    private readonly communicator: Communicator,
    private readonly field: Field,
    readonly labels: Int32Array,
    readonly parts: number,
  ) {}

  get dimension(): number {
    return this.places.length
  }

  /** Takes over a vector with entries of at most 1, which on each part is a null vector or zero. */
  add(layer: Float64Array): void {
    const before = this.dots(layer, layer)
    this.clear(layer)
    const after = this.layers.length > 0 ? this.dots(layer, layer) : before
    const scales = Array.from({ length: this.parts }, (_, part) => {
      if (after[2 * part] <= DEPENDENT ** 2 * before[2 * part]) return 0
      this.places.push([this.layers.length, part])
      return 1 / Math.sqrt(after[2 * part])
    })
    const { labels, shift } = this
    for (let at = 0; at < layer.length; at++) layer[at] *= labels[at >> shift] < 0 ? 0 : scales[labels[at >> shift]]
    this.layers.push(layer)
  }

  /** Takes them out of v. Twice, as one that lay nearly within them would keep its rounding error. */
  clear(v: Float64Array): void {
    for (const layer of [...this.layers, ...this.layers]) subtract(this.labels, this.dots(layer, v), layer, v)
  }

  /** For each part, the norm of what `clear` would take out of v. */
  sizesIn(v: Float64Array): number[] {
    const dots = this.layers.map((layer) => this.dots(layer, v))
    return Array.from({ length: this.parts }, (_, part) =>
      Math.hypot(...dots.flatMap((each) => [each[2 * part], each[2 * part + 1]])),
    )
  }

  /** Each vector on its own. */
  vectors(): Float64Array[] {
    const { labels, layers, shift } = this
    if (this.parts === 1) return this.places.map(([layer]) => layers[layer])
    return this.places.map(([layer, part]) =>
      layers[layer].map((value, at) => (labels[at >> shift] === part ? value : 0)),
    )
  }

  /** From the place of a real number to its row. */
  private get shift(): number {
    return widthOf(this.field) - 1
  }

  /** uᴴv on each part, as complex numbers. */
  private dots(u: Float64Array, v: Float64Array): Float64Array {
    const { labels } = this
    const dots = new Float64Array(2 * this.parts)
    const real = u.length === labels.length
    for (let row = 0; row < labels.length; row++) {
      const at = 2 * labels[row]
      if (at < 0) continue
      if (real) dots[at] += u[row] * v[row]
      else {
        dots[at] += u[2 * row] * v[2 * row] + u[2 * row + 1] * v[2 * row + 1]
        dots[at + 1] += u[2 * row] * v[2 * row + 1] - u[2 * row + 1] * v[2 * row]
      }
    }
    return this.communicator.sum(dots)
  }
}

/** v −= αu, with a complex α for each part. */
function subtract(labels: Int32Array, alphas: Float64Array, u: Float64Array, v: Float64Array): void {
  const real = u.length === labels.length
  for (let row = 0; row < labels.length; row++) {
    const at = 2 * labels[row]
    if (at < 0) continue
    if (real) v[row] -= alphas[at] * u[row]
    else {
      v[2 * row] -= alphas[at] * u[2 * row] - alphas[at + 1] * u[2 * row + 1]
      v[2 * row + 1] -= alphas[at] * u[2 * row + 1] + alphas[at + 1] * u[2 * row]
    }
  }
}
