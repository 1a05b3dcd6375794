// Checks of the plain arguments that programs hand to the kernels.
import { KrylovError } from '../../runtime/errors.js'

export function requireWhole(name: string, value: unknown, least: number, most: number): asserts value is number {
  if (Number.isInteger(value) && (value as number) >= least && (value as number) <= most) return
  const code = Number.isInteger(value) ? 'out-of-range' : 'bad-argument'
  throw new KrylovError(code, `${name} must be a whole number from ${least} to ${most}, not ${String(value)}.`)
}

export function requireFinite(name: string, value: unknown): asserts value is number {
  if (!Number.isFinite(value)) throw new KrylovError('bad-argument', `${name} must be finite, not ${String(value)}.`)
}

export function requireOneOf<Choice>(name: string, value: Choice, choices: readonly Choice[]): void {
  if (choices.includes(value)) return
  throw new KrylovError('bad-argument', `${name} must be one of ${choices.join(', ')}, not ${String(value)}.`)
}

export function requireLength(name: string, length: number, needed: number): void {
  if (length !== needed) throw new KrylovError('size-mismatch', `${name} has ${length} values, but needs ${needed}.`)
}

export function requireSameType(name: string, type: string, needed: string): void {
  if (type !== needed) throw new KrylovError('type-mismatch', `${name} is ${type}, but must be ${needed}.`)
}

/** A handle of this class that has not been freed and, if a `home` is given, lives there. */
export function requireHandle<Handle extends { home: object; lifetime: { check(): void } }>(
  name: string,
  value: unknown,
  kind: { readonly noun: string } & (abstract new (...args: never[]) => Handle),
  home?: object,
): Handle {
  if (!(value instanceof kind)) throw new KrylovError('bad-argument', `${name} must be a backend's ${kind.noun}.`)
  value.lifetime.check()
  if (home && value.home !== home) {
    throw new KrylovError('bad-argument', `${name} belongs to another backend. Copy it to this one first.`)
  }
  return value
}
