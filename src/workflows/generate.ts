import { checkOutput, writeMatrixFile, writeVectorFile } from '../formats/index.js'
import { coordinatesOf, generate } from '../gallery/index.js'
import { matrixReportOf, type Report, VERSIONS, type Versions } from '../report/schema.js'
import { Pacer } from '../runtime/pacer.js'
import { inspect } from '../sparse/inspection.js'
import { checkDistinct } from './outputs.js'

export interface Generated extends Versions, Pick<Report, 'matrix'> {
  readonly output: string
  /** The file of the nodes' positions, if one was asked for. */
  readonly coordinates?: string
}

/** Writes a generated matrix, as its lower triangle if it is symmetric. */
export async function generateFile(
  spec: string,
  { output, coordinates }: Pick<Generated, 'output' | 'coordinates'>,
  signal?: AbortSignal,
): Promise<Generated> {
  await checkOutput(output, 'matrix', [])
  if (coordinates !== undefined) await checkOutput(coordinates, 'vector', [])
  await checkDistinct({ OUT: output, '--coordinates': coordinates })
  const pacer = new Pacer(signal)
  const matrix = await generate(spec, pacer)
  const { symmetry } = await inspect(matrix, pacer)
  const mirror = symmetry.kind === 'general' ? undefined : symmetry.kind
  await writeMatrixFile(output, matrix, { signal, mirror, comment: `krylov generate ${spec}` })
  if (coordinates !== undefined) await writeVectorFile(coordinates, coordinatesOf(spec), signal)
  return { ...VERSIONS, matrix: matrixReportOf(spec, matrix, symmetry), output, coordinates }
}
