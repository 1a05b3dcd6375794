import { checkOutput, writeMatrixFile } from '../formats/index.js'
import { generate } from '../gallery/index.js'
import { Pacer } from '../runtime/pacer.js'
import { inspect } from '../sparse/inspection.js'
import { describeMatrix, type Report, SCHEMA_VERSION, VERSION } from './report.js'

export interface Generated extends Pick<Report, 'schemaVersion' | 'version' | 'matrix'> {
  readonly output: string
}

/** Writes a generated matrix, as its lower triangle if it is symmetric. */
export async function generateFile(spec: string, output: string, signal?: AbortSignal): Promise<Generated> {
  await checkOutput(output, 'matrix', [])
  const pacer = new Pacer(signal)
  const matrix = await generate(spec, pacer)
  const { symmetry } = await inspect(matrix, pacer)
  const mirror = symmetry.kind === 'general' ? undefined : symmetry.kind
  await writeMatrixFile(output, matrix, { signal, mirror, comment: `krylov generate ${spec}` })
  return { schemaVersion: SCHEMA_VERSION, version: VERSION, matrix: describeMatrix(spec, matrix, symmetry), output }
}
