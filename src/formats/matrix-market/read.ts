import { KrylovError } from '../../runtime/errors.js'
import { assemble } from '../../sparse/assemble.js'
import { type CsrMatrix, type HostVector, widthOf } from '../../sparse/types.js'
import { Lines } from '../lines.js'
import { errorAt } from '../messages.js'
import type { ByteSource } from '../source.js'
import { requireVectorShape } from '../vector-shape.js'
import { readEntries } from './entries.js'
import { type Header, readHeader } from './header.js'

export async function readMarketMatrix(source: ByteSource): Promise<CsrMatrix> {
  const lines = new Lines(source)
  return readBody(source, lines, await readHeader(lines))
}

export async function readMarketVector(source: ByteSource, length: number): Promise<HostVector> {
  const lines = new Lines(source)
  const header = await readHeader(lines)
  requireVectorShape(lines, header.rows, header.cols, length)
  const { rows, field, rowPtr, colIdx, values: stored } = await readBody(source, lines, header)
  if (colIdx.length === length) return { field, values: stored }

  const width = widthOf(field)
  const values = new Float64Array(length * width)
  await source.pacer.inSlices(rows, (begin, end) => {
    for (let row = begin; row < end; row++) {
      for (let at = rowPtr[row]; at < rowPtr[row + 1]; at++) {
        // In a single row or a single column, one of the two indices is 0.
        for (let part = 0; part < width; part++) values[(row + colIdx[at]) * width + part] = stored[at * width + part]
      }
    }
  })
  return { field, values }
}

async function readBody(source: ByteSource, lines: Lines, header: Header): Promise<CsrMatrix> {
  const triplets = await readEntries(source, lines, header)
  try {
    return await assemble(triplets, source.pacer, header.mirror)
  } catch (error) {
    const lacksName = error instanceof KrylovError && error.code !== 'interrupted'
    throw lacksName ? errorAt(source, error.message, error.code) : error
  }
}
