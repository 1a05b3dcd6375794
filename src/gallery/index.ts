import { KrylovError } from '../runtime/errors.js'
import type { Pacer } from '../runtime/pacer.js'
import type { CsrMatrix, HostVector } from '../sparse/types.js'
import { elasticity } from './elasticity.js'
import { BOX, type GridOperator, gridCoordinates, gridMatrix, STAR } from './grid.js'
import { stencil } from './stencil.js'

const PROBLEMS = new Map<string, (n: number) => GridOperator>([
  ['poisson2d', (n) => stencil([n, n, 1], STAR, { lower: [-1], diagonal: [4] })],
  ['poisson3d', (n) => stencil([n, n, n], STAR, { lower: [-1], diagonal: [6] })],
  ['poisson27', (n) => stencil([n, n, n], BOX, { lower: [-1], diagonal: [26] })],
  ['convdiff3d', (n) => stencil([n, n, n], STAR, { lower: [-2], diagonal: [9], upper: [-1] })],
  ['elasticity3d', elasticity],
  ['helmholtz2d', (n) => stencil([n, n, 1], STAR, { lower: [-1, 0], diagonal: [3.75, 0.125] })],
])

export const SPEC_NAMES: readonly string[] = [...PROBLEMS.keys()]

/** Whether `text` is meant as a generated problem rather than a file. Its N may still be wrong. */
export function isSpec(text: string): boolean {
  return SPEC_NAMES.some((name) => text.startsWith(`${name}:`))
}

/** The matrix of a spec such as `poisson3d:64`. */
export async function generate(spec: string, pacer: Pacer): Promise<CsrMatrix> {
  return gridMatrix(parseSpec(spec), spec, pacer)
}

/** Where its nodes are, as a vector for each axis. */
export function coordinatesOf(spec: string): HostVector[] {
  return gridCoordinates(parseSpec(spec))
}

export function parseSpec(spec: string): GridOperator {
  const [name] = spec.split(':')
  const problem = PROBLEMS.get(name)
  if (!problem) {
    const choices = SPEC_NAMES.map((known) => `${known}:N`).join(', ')
    throw new KrylovError('bad-option', `${JSON.stringify(spec)} is not a generated problem. Choose from ${choices}.`)
  }
  const size = spec.slice(name.length + 1)
  if (!/^0*[1-9]\d*$/.test(size)) {
    const message = `In ${JSON.stringify(spec)}, N must be a whole number of at least 1, as in ${name}:32.`
    throw new KrylovError('bad-option', message)
  }
  return problem(Number(size))
}
