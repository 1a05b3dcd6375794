// The work of `convert`.
import {
  type Columns,
  checkOutput,
  columnsOf,
  type Data,
  inputPlace,
  isSparse,
  outputFormatOf,
  type ReadOptions,
  toColumns,
  toCsr,
  toDense,
  writeMatrixFile,
  writeVectorFile,
} from '../formats/index.js'
import { loadAny } from '../inputs/matrix.js'
import { refuseHalf } from '../inputs/orient.js'
import type { Settings } from '../options/schema.js'
import { type Report, VERSIONS, type Versions, type Warning } from '../report/schema.js'
import { KrylovError } from '../runtime/errors.js'
import { Pacer } from '../runtime/pacer.js'
import { widthOf } from '../sparse/types.js'
import { checkDistinct } from './outputs.js'

export { ENDINGS } from '../formats/index.js'

export interface ConvertFiles {
  readonly input: string
  readonly output: string
  /** Where the right-hand sides inside the input go. */
  readonly rhsOutput?: string
}

export interface Converted extends Versions, Pick<Report, 'warnings'> {
  readonly input: { source: string; format: string }
  readonly output: { path: string; format: string }
  readonly kind: 'matrix' | 'vector'
  readonly rows: number
  readonly cols: number
  readonly nonzeros: number
  readonly field: string
  /** The file that the right-hand sides were written to, if they were. */
  readonly rhs?: string
}

export async function convertFile(files: ConvertFiles, settings: Settings, options: ReadOptions): Promise<Converted> {
  const { input, output, rhsOutput } = files
  const { signal } = options
  await checkOutput(output, 'matrix', [input])
  if (rhsOutput !== undefined) await checkOutput(rhsOutput, 'vector', [input])
  await checkDistinct({ OUT: output, '--rhs-output': rhsOutput })
  const format = await outputFormatOf(output)
  const contents = await loadAny(input, settings, options)
  const { main } = contents
  const { rows, cols, field } = main
  const place = inputPlace(input)
  const pacer = new Pacer(signal)
  if (rows === 0 || cols === 0)
    throw new KrylovError('bad-matrix', `${place.name} is ${rows} × ${cols}, so there is nothing to write.`)
  if (rhsOutput !== undefined && !contents.rhs) {
    throw new KrylovError('bad-option', `${place.name} holds no right-hand side to write to ${rhsOutput}.`)
  }
  if (contents.mayBeHalf && rows === cols)
    await refuseHalf(await toCsr(main, place, pacer), true, input, settings, pacer)

  const rhs = contents.rhs && (await toColumns(contents.rhs, rows, place, pacer))
  const kind = isMatrix(main) ? 'matrix' : 'vector'
  const fitsBeside = (columns: Columns) =>
    columns.length <= (format.rhsColumns ?? 0) && (format.mixesFields || columns[0].field === field)
  const beside = kind === 'matrix' && rhs && fitsBeside(rhs) ? rhs : undefined
  if (kind === 'vector' || (!isSparse(main) && format.tabular)) {
    await writeVectorFile(output, columnsOf(await toDense(main, place, pacer)), signal)
  } else {
    // A file under a skew banner may have a diagonal, which one triangle would lose.
    const mirror = contents.mirror === 'skew' ? undefined : contents.mirror
    await writeMatrixFile(output, await toCsr(main, place, pacer), { signal, mirror, rhs: beside })
  }
  if (rhs && rhsOutput !== undefined) await writeVectorFile(rhsOutput, rhs, signal)

  const rhsPath = rhsOutput ?? (beside && output)
  const warnings: Warning[] = []
  const leftOut = (message: string) =>
    warnings.push({ code: 'not-converted', message: `${place.name} also holds ${message}` })
  if (rhs && !rhsPath)
    leftOut('a right-hand side, which this format has no place for. Write it with --rhs-output FILE.')
  if (contents.solution) leftOut('a solution, which was not written.')
  if (contents.guess) leftOut('a starting guess, which was not written.')
  return {
    ...VERSIONS,
    input: { source: input, format: contents.format },
    output: { path: output, format: format.name },
    ...{ kind, rows, cols, nonzeros: main.values.length / widthOf(field), field, rhs: rhsPath, warnings },
  }
}

/** Dense columns are vectors, unless they make a square. */
function isMatrix(data: Data): boolean {
  return isSparse(data) ? data.cols > 1 || data.rows === 1 : data.rows === data.cols && data.rows > 1
}
