// The work of `info`: what a matrix is like, without solving anything.
import type { Method } from '../auto/choices.js'
import { planMethods, situationOnCpu } from '../auto/plan.js'
import type { Situation } from '../auto/situation.js'
import { inputPlace, type ReadOptions, ROLES, type Role, toCsr } from '../formats/index.js'
import { loadAny } from '../inputs/matrix.js'
import { doubtfulHalf } from '../inputs/orient.js'
import type { Settings } from '../options/schema.js'
import { type MethodReport, matrixReportOf, type Report, VERSIONS, type Versions } from '../report/schema.js'
import { Pacer } from '../runtime/pacer.js'
import { SOLVERS } from '../solvers/index.js'
import { type Analysis, analyse, triangleOf } from '../sparse/analysis.js'
import { detectBlockSize } from '../sparse/blocks.js'
import type { Half } from '../sparse/halves.js'
import { inspect } from '../sparse/inspection.js'
import { patternGrid } from '../sparse/pattern.js'
import type { CsrMatrix } from '../sparse/types.js'
import { magnitudeAt } from '../sparse/values.js'

const PICTURE_CELLS = 32
const UNSYMMETRIC = { kind: 'general', asymmetry: undefined, paired: false, exact: false } as const

interface Range {
  min: number
  max: number
}

/** What one pass over the entries shows, whatever the shape. */
interface Survey {
  rowLength: Range
  /** Of the entries that are not zero; both 0 if there are none. */
  magnitude: Range
  storedZeros: number
  /** Rows and columns with no entry but zeros. */
  emptyRows: number
  emptyColumns: number
  /** The farthest that a stored entry lies below and above the diagonal. */
  bandwidth: { lower: number; upper: number }
}

export interface Info extends Survey, Versions, Pick<Report, 'matrix'> {
  format: string
  variable?: string
  /** How many of each kind of vector the file holds beside the matrix. */
  vectors: Record<Role, number>
  /** The side of the diagonal that has entries, if only one has. */
  triangle?: 'lower' | 'upper'
  /** If the file cannot say whether it holds half of a symmetric matrix, which `solve` refuses. */
  doubtfulHalf?: Half
  /** Of a square matrix. `zero` includes `missing`; a `dominant` row has at least as much on the diagonal as off it. */
  diagonal?: { sign: 'positive' | 'negative' | 'mixed'; zero: number; missing: number; dominant: number }
  blockSize: number
  /** The entries stored in square cells of `span` rows and columns. */
  pattern: { span: number; counts: number[][] }
  /** What `solve` would try, in order: nothing unless the matrix is square. */
  plan: PlannedMethod[]
}

interface PlannedMethod extends Omit<Method, 'parameters' | 'restart'>, Omit<Partial<MethodReport>, keyof Method> {
  restart?: number
  /** Whether it only gets a short trial. */
  trial: boolean
  /** What `auto` expects before any step, on a nominal machine with these threads. */
  estimate: { steps: number; setupSeconds: number; seconds: number }
}

export async function describeFile(source: string, settings: Settings, options: ReadOptions): Promise<Info> {
  const contents = await loadAny(source, settings, options)
  const pacer = new Pacer(options.signal)
  const matrix = await toCsr(contents.main, inputPlace(source), pacer)
  const { rows, cols } = matrix
  const analysis = rows === cols && rows > 0 ? analyse(matrix, await inspect(matrix, pacer)) : undefined
  const { dominant, ...surveyed } = await survey(matrix, pacer)
  const half = analysis && (await doubtfulHalf(matrix, contents.mayBeHalf, settings, pacer))
  const grid = await patternGrid(matrix, PICTURE_CELLS, pacer)
  const columnsIn = (role: Role) => {
    const data = contents[role]
    return !data ? 0 : data.rows === 1 && rows > 1 ? 1 : data.cols
  }
  return {
    ...VERSIONS,
    matrix: matrixReportOf(source, matrix, analysis?.symmetry ?? UNSYMMETRIC),
    format: contents.format,
    variable: contents.variable,
    vectors: Object.fromEntries(ROLES.map((role) => [role, columnsIn(role)])) as Info['vectors'],
    ...surveyed,
    triangle: analysis && triangleOf(matrix),
    doubtfulHalf: half,
    diagonal: analysis && describeDiagonal(analysis, dominant),
    blockSize: analysis ? await detectBlockSize(matrix, pacer) : 1,
    pattern: {
      span: grid.span,
      counts: Array.from({ length: grid.rows }, (_, row) => [
        ...grid.counts.subarray(row * grid.cols, (row + 1) * grid.cols),
      ]),
    },
    plan: analysis ? describePlan(await situationOnCpu(matrix, analysis, settings, pacer), settings) : [],
  }
}

function describePlan(situation: Situation, settings: Settings): PlannedMethod[] {
  return planMethods(situation, settings).map(({ method, estimate, trial }) => {
    const { solver, precond, reorder, scale, shift, restart, parameters, why } = method
    const { steps, analysis, setup, total } = estimate
    return {
      ...{ solver, precond, reorder, scale, shift, why, ...parameters, trial },
      ...(SOLVERS[solver].restarts && { restart }),
      estimate: { steps: Math.round(steps), setupSeconds: (analysis + setup) / 1e9, seconds: total / 1e9 },
    }
  })
}

function describeDiagonal(
  { diagonalSign, zeroDiagonals, missingDiagonals }: Analysis,
  dominant: number,
): Info['diagonal'] {
  const sign = diagonalSign === 0 ? 'mixed' : diagonalSign > 0 ? 'positive' : 'negative'
  return { sign, zero: zeroDiagonals.length, missing: missingDiagonals.length, dominant }
}

async function survey(matrix: CsrMatrix, pacer: Pacer): Promise<Survey & { dominant: number }> {
  const { rows, cols, rowPtr, colIdx } = matrix
  const [rowLength, magnitude] = [0, 1].map((): Range => ({ min: Number.POSITIVE_INFINITY, max: 0 }))
  const bandwidth = { lower: 0, upper: 0 }
  const found = { storedZeros: 0, emptyRows: 0, dominant: 0 }
  const used = new Uint8Array(cols)
  await pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      let on = 0
      let off = 0
      widen(rowLength, rowPtr[row + 1] - rowPtr[row])
      for (let k = rowPtr[row]; k < rowPtr[row + 1]; k++) {
        const size = magnitudeAt(matrix, k)
        bandwidth.lower = Math.max(bandwidth.lower, row - colIdx[k])
        bandwidth.upper = Math.max(bandwidth.upper, colIdx[k] - row)
        if (colIdx[k] === row) on = size
        else off += size
        if (size === 0) {
          found.storedZeros++
          continue
        }
        widen(magnitude, size)
        used[colIdx[k]] = 1
      }
      if (on + off === 0) found.emptyRows++
      // A row that sums to zero should count, whichever way its sum was rounded.
      else if (on >= off * (1 - 1e-14)) found.dominant++
    }
  })
  for (const range of [rowLength, magnitude]) range.min = Math.min(range.min, range.max)
  return { rowLength, magnitude, ...found, emptyColumns: used.reduce((left, mark) => left - mark, cols), bandwidth }
}

function widen(range: Range, value: number): void {
  if (value < range.min) range.min = value
  if (value > range.max) range.max = value
}
