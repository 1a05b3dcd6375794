import type { CsrMatrix, HostVector } from '../sparse/types.js'
import { errorAt } from './messages.js'
import { type InputFormat, recognise } from './recognise.js'
import { type ByteSource, type ReadOptions, withSource } from './source.js'

/** The matrix in a file, plain or gzipped, which need not be square. `-` is standard input. */
export function readMatrixFile(path: string, options: ReadOptions = {}): Promise<CsrMatrix> {
  return withSource(path, options, async (source) => {
    const format = await recognise(source)
    if (!format.readMatrix) throw refusal(source, format, 'a matrix', 'Matrix Market')
    return format.readMatrix(source)
  })
}

/** The vector in a file, which must have `length` values. `-` is standard input. */
export function readVectorFile(path: string, length: number, options: ReadOptions = {}): Promise<HostVector> {
  return withSource(path, options, async (source) => {
    const format = await recognise(source)
    if (!format.readVector) throw refusal(source, format, 'a vector', 'Matrix Market, text, CSV or .npy')
    return format.readVector(source, length)
  })
}

function refusal(source: ByteSource, { name, advice }: InputFormat, wanted: string, readable: string): Error {
  return errorAt(source, `this is ${name}, which is not read as ${wanted}. ${advice ?? `Save it as ${readable}.`}`)
}
