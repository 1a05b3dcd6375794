// What the terminal and the pages both say of a matrix, a method, and the entries of a race.
import { type Given, varyingKeys } from '../options/command-line.js'
import { PRECONDITIONERS, type PreconditionerName } from '../preconditioners/index.js'
import type { MethodReport, Report } from '../report/schema.js'
import type { BenchResult } from '../workflows/bench/standings.js'
import type { Spread } from '../workflows/bench/statistics.js'
import { count, fineDuration, oneLine, scientific, threeDigits } from './text.js'

export const INTERRUPTED_RACE = 'Not every entry had all its runs, so none is ranked.'

const NAMED = ['solver', 'precond', 'backend']

export function describeMatrix({ rows, nonzeros, field, symmetry }: Report['matrix']): string {
  return `${count(rows, 'row')}, ${count(nonzeros, 'entry', 'entries')}, ${field} ${symmetry}`
}

export function describeChoices(method: MethodReport): string {
  const { solver, precond, restart, scale, reorder, shift, omega, fillLevel, dropTol, fillFactor, factor } = method
  const tuning = factor ?? [omega, fillLevel, dropTol, fillFactor].filter((each) => each !== undefined).join(', ')
  return [
    `${solver}${restart ? `(${restart})` : ''} + ${precond}${tuning && `(${tuning})`}`,
    scale !== 'none' && `${scale} scaling`,
    reorder !== 'none' && `${reorder} order`,
    shift > 0 && `shift ${shift}`,
  ]
    .filter(Boolean)
    .join(', ')
}

export function describeMethod(method: Report['method']): string {
  const { blockSize, precision, factorPrecision, transpose, ranks = 1 } = method
  const { identity, spansRanks } = PRECONDITIONERS[method.precond as PreconditionerName]
  return [
    describeChoices(method),
    ranks > 1 && !identity && !spansRanks && "on each rank's block",
    blockSize > 1 && `blocks of ${blockSize}`,
    `${precision} precision${factorPrecision ? ` with a factor in ${factorPrecision}` : ''}`,
    transpose !== 'none' && (transpose === 'plain' ? 'transposed' : 'conjugate transposed'),
  ]
    .filter(Boolean)
    .join(', ')
}

export function describeBackend({ backend, threads, ranks }: Report['method']): string {
  const processors = [ranks && count(ranks, 'rank'), backend === 'cpu' && count(threads, 'thread')].filter(Boolean)
  return processors.length > 0 ? `${backend}, ${processors.join(' of ')}` : backend
}

/** The keys, other than the method and the backend, that tell these sets of options apart. */
export function distinguishingKeys(all: readonly Given[]): string[] {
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
