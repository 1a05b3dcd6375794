// What the terminal and the pages both say of the entries of a race.
import { type Given, varyingKeys } from '../options/command-line.js'
import type { BenchResult } from '../workflows/bench/standings.js'
import type { Spread } from '../workflows/bench/statistics.js'
import { count, fineDuration, oneLine, scientific, threeDigits } from './text.js'

export const INTERRUPTED_RACE = 'Not every entry had all its runs, so none is ranked.'

const NAMED = ['solver', 'precond', 'backend']

/** The keys, other than the method and the backend, that tell these sets of options apart. */
export function tellingKeys(all: readonly Given[]): string[] {
  return varyingKeys(all).filter((key) => !NAMED.includes(key))
}

/** Such as `gmres + ilu0, restart 50`. */
export function methodLabel(options: Given, keys: readonly string[]): string {
  const { solver = 'auto', precond = 'auto' } = options
  const extras = keys
    .filter((key) => options[key] !== undefined)
    .map((key) => (key === 'precision' ? options[key] : `${key} ${options[key]}`))
  return oneLine([solver === 'auto' && precond === 'auto' ? 'auto' : `${solver} + ${precond}`, ...extras].join(', '))
}

/** The same, and what `auto` chose. */
export function entryLabel(result: BenchResult, keys: readonly string[]): string {
  const { options } = result.bench
  if ('error' in result || ![options.solver, options.precond].includes('auto')) return methodLabel(options, keys)
  return `auto: ${methodLabel({ ...options, solver: result.method.solver, precond: result.method.precond }, keys)}`
}

/** Half the range, as a share of the median. */
export function spreadLabel({ median, min, max }: Spread): string {
  return `±${Math.round((50 * (max - min)) / median)}%`
}

export function ratioLabel(ratio: number): string {
  return `${threeDigits(ratio)}×`
}

/** Why an entry has no rank. */
export function failureLabel(result: BenchResult): string {
  if ('error' in result) return result.error.message
  const { reason, iterations, relativeResidual, seconds, bench } = result
  const ending = bench.cutOff ? `cut off after ${fineDuration(seconds.setup + seconds.solve)}` : reason
  return iterations === 0 ? ending : `${ending}: ${scientific(relativeResidual)} in ${count(iterations, 'step')}`
}
