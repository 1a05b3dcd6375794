import { VALUE_TYPES, type ValueType } from '../../backends/handles.js'
import { type IndexedView, type Reduction, type View, type Weight, wholeOf } from '../../backends/views.js'
import { KrylovError } from '../../runtime/errors.js'
import { type Scope, withScratch } from '../../runtime/scope.js'
import { type ComplexNumber, isList } from '../../sparse/input.js'
import { MAX_INDEX } from '../../sparse/types.js'
import { requireFinite, requireHandle, requireLength, requireOneOf, requireSameType, requireWhole } from './checks.js'
import { Indices } from './indices.js'
import { type Home, Lifetime } from './lifetime.js'
import { norm2, reduce } from './reductions.js'
import type { ArrayOf, BackendIndices, BackendVector, Coefficient, GemvArguments, NumberOf } from './types.js'
import { apartFrom, arrayClassOf, download, isSame, onWholes, upload, widthOfType } from './views.js'

const TRANSPOSES = { none: 'none', transpose: 'plain', conjugate: 'conjugate' } as const

export class Vector<Type extends ValueType> implements BackendVector<Type> {
  static readonly noun = 'vector'
  readonly type: Type
  readonly length: number

  /** A slice shares its vector's lifetime. */
  constructor(
    readonly home: Home,
    readonly lifetime: Lifetime,
    private readonly values: View,
  ) {
    this.type = values.vector.space.type as Type
    this.length = values.length
  }

  static zeros<Type extends ValueType>(home: Home, type: Type, length: number): Promise<Vector<Type>> {
    requireWhole('length', length, 0, MAX_INDEX)
    const lifetime = new Lifetime('This vector has been freed.', home.lifetime)
    return lifetime.build(async (scope) => {
      await home.backend.load(type)
      const vector = new Vector<Type>(home, lifetime, wholeOf(home.views.allocate(scope, { length, type })))
      vector.fill(0)
      return vector
    })
  }

  /** A vector that can meet those of `type` on `home`, and has this length if one is given. */
  static checked(
    name: string,
    x: unknown,
    { home, type }: { home: Home; type: ValueType },
    length?: number,
  ): AnyVector {
    const vector = requireHandle<AnyVector>(name, x, Vector, home)
    requireSameType(name, vector.type, type)
    requireLength(name, vector.length, length ?? vector.length)
    return vector
  }

  /** Every kernel's way to the memory, and so where a freed vector is caught. */
  get view(): View {
    this.lifetime.check()
    return this.values
  }

  describe(): string {
    return `${this.length} ${this.type} values on ${this.home.backend.name}`
  }

  free(): void {
    this.lifetime.end()
  }

  slice(start: number, end = this.length, stride = 1): Vector<Type> {
    const { view } = this
    requireWhole('start', start, 0, this.length)
    requireWhole('end', end, start, this.length)
    requireWhole('stride', stride, 1, MAX_INDEX)
    const length = Math.ceil((end - start) / stride)
    const place = { offset: view.offset + start * view.stride, stride: length > 1 ? stride * view.stride : 1 }
    return new Vector(this.home, this.lifetime, { ...view, ...place, length })
  }

  write(values: ArrayLike<number>): void {
    const { view } = this
    const Reals = arrayClassOf(this.type)
    requireNumbers(values)
    requireLength('The array', values.length, widthOfType(this.type) * this.length)
    if (view.length > 0) upload(this.home, values instanceof Reals ? values : new Reals(values), view)
  }

  readInto(array: ArrayOf<Type>): void {
    const { view } = this
    const Reals = arrayClassOf(this.type)
    if (!(array instanceof Reals)) throw new KrylovError('type-mismatch', `${this.type} is read into a ${Reals.name}.`)
    requireLength('The array', array.length, widthOfType(this.type) * this.length)
    if (view.length > 0) download(this.home, view, array)
  }

  async read(): Promise<ArrayOf<Type>> {
    return this.readNow()
  }

  async release(): Promise<ArrayOf<Type>> {
    const array = this.readNow()
    this.free()
    return array
  }

  copyFrom(source: BackendVector): void {
    const { home, view } = this
    const x = requireHandle<AnyVector>('x', source, Vector)
    requireSameType('x', VALUE_TYPES[x.type].field, VALUE_TYPES[this.type].field)
    requireLength('x', x.length, this.length)
    if (x.home !== home) this.write(x.readNow())
    else if (x.type === this.type) this.move(this.length, x.view, view)
    else if (view.length > 0) onWholes(home, x.view, view, (from, to) => home.backend.copy(from, to))
  }

  fill(value: Coefficient<Type>): void {
    this.combine(value, undefined, 0)
  }

  scale(alpha: Coefficient<Type>): void {
    this.combine(0, undefined, alpha)
  }

  axpy(alpha: Coefficient<Type>, x: BackendVector<Type>): void {
    this.axpby(alpha, x, 1)
  }

  aypx(alpha: Coefficient<Type>, x: BackendVector<Type>): void {
    this.axpby(1, x, alpha)
  }

  axpby(alpha: Coefficient<Type>, x: BackendVector<Type>, beta: Coefficient<Type>): void {
    this.combine(alpha, this.like('x', x), beta)
  }

  axpbypcz(
    alpha: Coefficient<Type>,
    x: BackendVector<Type>,
    beta: Coefficient<Type>,
    gamma: Coefficient<Type>,
    z: BackendVector<Type>,
  ): void {
    this.combine(alpha, this.like('x', x), beta, gamma, this.like('z', z))
  }

  sparseAxpby(
    alpha: Coefficient<Type>,
    values: BackendVector<Type>,
    places: BackendIndices,
    beta: Coefficient<Type>,
  ): void {
    const { home, view } = this
    const [target, count] = this.at(places, 'written')
    const given = Vector.checked('values', values, this, count).view
    withScratch((scratch) => {
      const [weight, x] = [this.weight(scratch, alpha), apartFrom(home, scratch, given, view)]
      if (beta !== 1) this.scale(beta)
      if (count > 0) home.views.combine(count, weight, x, [1, 0], target)
    })
  }

  pointwise(x: BackendVector<Type>, z: BackendVector<Type> = this): void {
    const [left, right, y] = [this.like('x', x), this.like('z', z), this.view]
    if (y.length === 0) return
    withScratch((scratch) => this.home.views.product(this.beside(scratch, left), this.beside(scratch, right), y))
  }

  power(exponent: number): void {
    const { view } = this
    requireFinite('exponent', exponent)
    if (view.length > 0) this.home.views.power(view, exponent, view)
  }

  gemv({ op = 'none', A, rows, cols, leading = Math.max(1, rows), x, alpha = 1, beta = 0 }: GemvArguments<Type>): void {
    const { home, view } = this
    requireOneOf('op', op, Object.keys(TRANSPOSES))
    requireWhole('rows', rows, 0, MAX_INDEX)
    requireWhole('cols', cols, 0, MAX_INDEX)
    requireWhole('leading', leading, Math.max(1, rows), MAX_INDEX)
    requireLength('y', this.length, op === 'none' ? rows : cols)
    const input = Vector.checked('x', x, this, op === 'none' ? cols : rows).view
    const all = Vector.checked('A', A, this).view
    const length = rows && cols && leading * (cols - 1) + rows
    if (all.length < length) requireLength('A', all.length, length)
    if (all.stride > 1) throw new KrylovError('bad-argument', 'A must be a slice with a stride of 1.')
    withScratch((scratch) => {
      const [a, b] = [this.weight(scratch, alpha), this.weight(scratch, beta)]
      if (length === 0) return this.scale(beta)
      const dense = { ...apartFrom(home, scratch, { ...all, length }, view), leading, rows, cols }
      home.views.gemv(TRANSPOSES[op], a, dense, apartFrom(home, scratch, input, view), b, view)
    })
  }

  gather(x: BackendVector<Type>, places: BackendIndices): void {
    const [source, count] = Vector.checked('x', x, this).at(places, 'read')
    requireLength('places', count, this.length)
    this.move(count, source, this.view)
  }

  scatter(x: BackendVector<Type>, places: BackendIndices): void {
    const [target, count] = this.at(places, 'written')
    this.move(count, Vector.checked('x', x, this, count).view, target)
  }

  permute(p: BackendIndices, x: BackendVector<Type> = this): void {
    this.like('x', x)
    this.scatter(x, p)
  }

  permuteBack(p: BackendIndices, x: BackendVector<Type> = this): void {
    this.like('x', x)
    this.at(p, 'written')
    this.gather(x, p)
  }

  async dot(x: BackendVector<Type>): Promise<NumberOf<Type>> {
    return this.total('dot', this.like('x', x))
  }

  async dotUnconjugated(x: BackendVector<Type>): Promise<NumberOf<Type>> {
    return this.total('plainDot', this.like('x', x))
  }

  async norm(): Promise<number> {
    return norm2(this.home, this.view)
  }

  async sum(): Promise<NumberOf<Type>> {
    return this.total('sum')
  }

  async absSum(): Promise<number> {
    return reduce(this.home, 'magnitudes', this.view)[0]
  }

  async maxAbs(): Promise<{ value: number; index: number }> {
    const found = reduce(this.home, 'largest', this.view)
    return { value: found[0], index: found[1] }
  }

  private readNow(): ArrayOf<Type> {
    const array = new (arrayClassOf(this.type))(widthOfType(this.type) * this.view.length) as ArrayOf<Type>
    this.readInto(array)
    return array
  }

  private like(name: string, x: unknown): View {
    return Vector.checked(name, x, this, this.length).view
  }

  /** This vector's values at these places, and how many those are. */
  private at(places: unknown, access: 'read' | 'written'): [IndexedView, number] {
    const indices = requireHandle('places', places, Indices, this.home)
    indices.requireWithin(this.length)
    if (access === 'written') indices.requireDistinct()
    return [{ ...this.view, indices: indices.words }, indices.length]
  }

  /** An input of an elementwise kernel, which may be this very vector but may not overlap it otherwise. */
  private beside(scratch: Scope, x: View): View {
    return isSame(x, this.view) ? x : apartFrom(this.home, scratch, x, this.view)
  }

  private weight(scratch: Scope, coefficient: unknown): Weight {
    if (typeof coefficient === 'number') return [coefficient, 0]
    const { re, im } = (coefficient ?? {}) as Partial<ComplexNumber>
    if (typeof re === 'number' && typeof im === 'number') {
      if (im !== 0) requireSameType('A coefficient', 'complex', VALUE_TYPES[this.type].field)
      return [re, im]
    }
    if (!(coefficient instanceof Vector)) {
      throw new KrylovError('bad-argument', 'A coefficient must be a number, { re, im } or a vector of one value.')
    }
    return apartFrom(this.home, scratch, Vector.checked('A coefficient', coefficient, this, 1).view, this.view)
  }

  private combine(alpha: unknown, x: View | undefined, beta: unknown, gamma: unknown = 0, z?: View): void {
    const { view } = this
    withScratch((scratch) => {
      const [a, b, c] = [alpha, beta, gamma].map((coefficient) => this.weight(scratch, coefficient))
      const [first, second] = [x, z].map((input) => input && this.beside(scratch, input))
      if (view.length > 0) this.home.views.combine(view.length, a, first, b, view, second && [c, second])
    })
  }

  private move(count: number, x: IndexedView, y: IndexedView): void {
    const { home } = this
    if (count === 0) return
    withScratch((scratch) => {
      const { indices, ...whole } = x
      home.views.move(count, { ...apartFrom(home, scratch, whole, y), indices }, y)
    })
  }

  private total(kind: Reduction, x?: View): NumberOf<Type> {
    const parts = reduce(this.home, kind, this.view, x)
    return (widthOfType(this.type) === 1 ? parts[0] : { re: parts[0], im: parts[1] }) as NumberOf<Type>
  }
}

type AnyVector = Vector<ValueType>

export function requireNumbers(values: unknown): asserts values is ArrayLike<number> {
  const checked = Array.isArray(values) ? values : isList(values) && values.length > 0 ? [values[0]] : []
  if (isList(values) && checked.every((value) => typeof value === 'number')) return
  throw new KrylovError('bad-argument', 'The values must be an array or a typed array of numbers.')
}
