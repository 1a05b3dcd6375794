// What a program hands in, checked and made our own before its call returns. No array is copied twice.
import {
  isList,
  type MatrixInput,
  matrixValues,
  type Pattern,
  splitMatrix,
  toVector,
  type Values,
  type VectorInput,
} from '../sparse/input.js'
import type { HostVector } from '../sparse/types.js'
import { requireOneNearNullSpace } from './near-null-space.js'
import type { Settings } from './options.js'
import { requireSquare } from './orient.js'

export function takeMatrix(A: MatrixInput): { pattern: Pattern; values: HostVector } {
  const { pattern, values } = splitMatrix(A)
  requireSquare(pattern, 'The matrix')
  const own = { ...pattern }
  for (const key of ['rowPtr', 'rowIdx', 'colIdx'] as const) {
    const indices = pattern[key]
    if (indices && indices === (A as Partial<Pattern>)[key]) own[key] = indices.slice()
  }
  return { pattern: own, values: takeValues(own, values) }
}

export function takeValues(pattern: Pattern, values: Values): HostVector {
  return detached(matrixValues(pattern, values), values)
}

export function takeVector(name: string, vector: VectorInput, rows: number): HostVector {
  return detached(toVector(name, vector, rows), vector)
}

/** The settings, with their own copies of the options that are lists. */
export function takeLists(settings: Settings, rows: number): Settings {
  const own = { ...settings }
  requireOneNearNullSpace(settings)
  for (const key of ['nullSpace', 'nearNullSpace'] as const) {
    const list = settings[key]
    if (Array.isArray(list)) own[key] = list.map((vector, at) => takeVector(`${key}[${at}]`, vector, rows).values)
  }
  if (Array.isArray(settings.coordinates)) {
    own.coordinates = settings.coordinates.map((point) => (isList(point) ? Array.from(point) : point))
  }
  return own
}

/** Checking has made a new array, unless the one given was of the right type. */
function detached(checked: HostVector, given: unknown): HostVector {
  return checked.values === given ? { ...checked, values: checked.values.slice() } : checked
}
