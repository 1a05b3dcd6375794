import type { Vector } from '../../backends/handles.js'
import { KrylovError } from '../../runtime/errors.js'
import { isList } from '../../sparse/input.js'
import { MAX_INDEX } from '../../sparse/types.js'
import { requireHandle, requireOneOf, requireWhole } from './checks.js'
import { type Home, Lifetime } from './lifetime.js'
import type { BackendIndices } from './types.js'

/** The host keeps the places too, so that every use of them can be checked before a kernel runs. */
export class Indices implements BackendIndices {
  static readonly noun = 'indices'
  readonly lifetime: Lifetime
  readonly length: number
  /** The places from 0, as 32-bit words. */
  readonly words: Vector
  private readonly greatest: number
  private distinct = false

  /** `places` count from 0. */
  constructor(
    readonly home: Home,
    private readonly places: Int32Array,
    readonly base: 0 | 1,
  ) {
    this.lifetime = new Lifetime('These indices have been freed.', home.lifetime)
    this.length = places.length
    this.greatest = places.reduce((most, place) => Math.max(most, place), -1)
    this.words = home.views.allocate(this.lifetime.scope, { length: places.length, type: 'f32' })
    home.views.upload(places, this.words, 0)
  }

  static from(home: Home, source: unknown, base?: 0 | 1): Indices {
    requireOneOf('base', base ?? 0, [0, 1])
    if (!isList(source)) {
      const original = requireHandle('places', source, Indices)
      return new Indices(home, original.places, base ?? original.base)
    }
    base ??= 0
    const places = new Int32Array(source.length)
    for (let i = 0; i < places.length; i++) {
      const place = typeof source[i] === 'bigint' ? Number(source[i]) : (source[i] as number)
      places[i] = place - base
      if (places[i] + base !== place || place < base) requireWhole(`places[${i}]`, place, base, MAX_INDEX)
    }
    return new Indices(home, places, base)
  }

  describe(): string {
    return `${this.length} indices from ${this.base} on ${this.home.backend.name}`
  }

  free(): void {
    this.lifetime.end()
  }

  async read(): Promise<Int32Array> {
    this.lifetime.check()
    return this.places.map((place) => place + this.base)
  }

  /** Every place must be one of a vector of this length. */
  requireWithin(length: number): void {
    if (this.greatest < length) return
    const message = `The index ${this.greatest + this.base}, counting from ${this.base}, lies outside ${length} values.`
    throw new KrylovError('out-of-range', message)
  }

  /** Two writes to one place would race. */
  requireDistinct(): void {
    if (this.distinct) return
    const seen = new Uint8Array(this.greatest + 1)
    const repeated = this.places.find((place) => seen[place]++ > 0)
    if (repeated !== undefined) {
      throw new KrylovError('bad-argument', `The index ${repeated + this.base} comes twice, but each must be distinct.`)
    }
    this.distinct = true
  }
}
