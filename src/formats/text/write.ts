import { type HostVector, widthOf } from '../../sparse/types.js'
import { formatNumber } from '../numbers.js'
import { needsPartsLabel, PARTS_LABEL } from './columns.js'

const VALUES_PER_CHUNK = 2048

/** Bare numbers, unless they begin like something else and would be refused when read back. */
export function* textVectorChunks(vector: HostVector): Generator<string> {
  const [start = ''] = valueLines({ ...vector, values: vector.values.subarray(0, 4) }, ' ')
  if (vector.field === 'complex' && needsPartsLabel(start.trimEnd().split('\n'))) yield `${PARTS_LABEL}\n`
  yield* valueLines(vector, ' ')
}

/** The header also tells `1,5` from a decimal comma. */
export function* csvVectorChunks(vector: HostVector): Generator<string> {
  if (vector.field === 'complex') yield 're,im\n'
  yield* valueLines(vector, ',')
}

/** A value a line, with `separator` between the parts of a complex one. */
export function* valueLines({ field, values }: HostVector, separator: string): Generator<string> {
  const width = widthOf(field)
  for (let begin = 0; begin < values.length; begin += VALUES_PER_CHUNK) {
    const end = Math.min(values.length, begin + VALUES_PER_CHUNK)
    let chunk = ''
    for (let at = begin; at < end; at++) chunk += formatNumber(values[at]) + ((at + 1) % width ? separator : '\n')
    yield chunk
  }
}
