import { Lines } from '../lines.js'
import { errorAt, quote } from '../messages.js'
import type { ByteSource } from '../source.js'
import { contentOf } from './cells.js'

const NO_BANNER =
  'A matrix must be Matrix Market: a banner such as "%%MatrixMarket matrix coordinate real general", ' +
  'the size line "rows columns entries", then the entries.'

const NODE_AND_DOF = /^(?:\d+\s*,\s*){4}[^,]+$/

/** Text without a banner is not read as a matrix. This says what the file seems to be instead. */
export async function refuseTextMatrix(source: ByteSource): Promise<never> {
  const lines = new Lines(source)
  for (let text = await lines.next(); text !== undefined; text = await lines.next()) {
    if (contentOf(text) === '') continue
    const found = NODE_AND_DOF.test(text)
      ? 'looks like the node, dof, node, dof, value that Abaqus writes, which is not read'
      : 'has no banner above it'
    throw errorAt(lines, `${quote(text)} ${found}. ${NO_BANNER}`)
  }
  throw errorAt(source, `the file holds no banner and no numbers. ${NO_BANNER}`)
}
