// What `convert` and `generate` say of the files that they wrote.
import type { Converted } from '../workflows/convert.js'
import type { Generated } from '../workflows/generate.js'
import { describeMatrix } from './labels.js'
import { count, grouped, plain } from './text.js'

export function printConverted(
  { output, kind, rows, cols, nonzeros, field, rhs }: Converted,
  stream: NodeJS.WriteStream,
): void {
  const nameOf = (path: string) => (path === '-' ? 'standard output' : plain(path))
  const what =
    kind === 'matrix'
      ? `a ${field} matrix of ${grouped(rows)} × ${grouped(cols)} with ${count(nonzeros, 'entry', 'entries')}`
      : `${count(cols, `${field} vector`)} of ${count(rows, 'value')}`
  stream.write(`Wrote ${nameOf(output.path)} (${output.format}): ${what}\n`)
  if (rhs !== undefined) stream.write(`Wrote the right-hand side to ${nameOf(rhs)}\n`)
}

export function printGenerated({ matrix, output, coordinates }: Generated, stream: NodeJS.WriteStream): void {
  stream.write(`Wrote ${plain(output === '-' ? matrix.source : output)}: ${describeMatrix(matrix)}\n`)
  if (coordinates && coordinates !== '-') stream.write(`Wrote ${plain(coordinates)}: the positions of its nodes\n`)
}
