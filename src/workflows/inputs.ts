// From the names that a user gives to the matrix and vectors that they stand for.
import { type ReadOptions, readMatrixFile, readVectorFile } from '../formats/index.js'
import { generate, isSpec } from '../gallery/index.js'
import { Pacer } from '../runtime/pacer.js'
import { toVector } from '../sparse/input.js'
import type { CsrMatrix, HostVector } from '../sparse/types.js'
import type { NullSpaceChoice } from './null-space.js'
import type { Settings } from './options.js'
import { orient } from './orient.js'
import { inventRhs, type RightHandSide } from './rhs.js'

export interface VectorNames {
  readonly rhs?: string
  readonly rhsExpr?: string
  readonly x0?: string
}

/** The matrix to solve with, and where it came from. */
export interface LoadedMatrix {
  readonly matrix: CsrMatrix
  readonly source: string
}

/** A file, `-` for standard input, or a generated problem, as it is stored. */
export function loadStored(source: string, options: ReadOptions = {}): Promise<CsrMatrix> {
  return isSpec(source) ? generate(source, new Pacer(options.signal)) : readMatrixFile(source, options)
}

/** The same, square, and mirrored or transposed as the settings ask. */
export async function loadMatrix(source: string, settings: Settings, options: ReadOptions): Promise<LoadedMatrix> {
  const stored = await loadStored(source, options)
  return { source, matrix: await orient(stored, source, settings, new Pacer(options.signal)) }
}

export async function loadVectors(
  names: VectorNames,
  { matrix }: LoadedMatrix,
  _settings: Settings,
  signal?: AbortSignal,
): Promise<{ rhs: RightHandSide; x0?: HostVector }> {
  return {
    rhs: await loadRhs(names, matrix, signal),
    x0: names.x0 === undefined ? undefined : await readVectorFile(names.x0, matrix.rows, { signal }),
  }
}

export async function loadNullSpace({ nullSpace }: Settings, length: number): Promise<NullSpaceChoice> {
  if (typeof nullSpace !== 'string') return nullSpace.map((vector, at) => toVector(`nullSpace[${at}]`, vector, length))
  const name = nullSpace.toLowerCase()
  return name === 'auto' || name === 'none' || name === 'constant' ? name : [await readVectorFile(nullSpace, length)]
}

async function loadRhs({ rhs, rhsExpr }: VectorNames, matrix: CsrMatrix, signal?: AbortSignal): Promise<RightHandSide> {
  if (rhs !== undefined) return { source: rhs, b: await readVectorFile(rhs, matrix.rows, { signal }) }
  if (rhsExpr === undefined) return inventRhs(matrix, new Pacer(signal))
  const { evaluateRhs } = await import('./expression.js')
  return { source: rhsExpr, b: await evaluateRhs(rhsExpr, matrix.rows, new Pacer(signal)) }
}
