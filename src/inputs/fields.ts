// Which field the user says that each unknown is in.
import { inputPlace, type ReadOptions } from '../formats/index.js'
import type { Settings } from '../options/schema.js'
import { firstOf } from '../runtime/communicator.js'
import { KrylovError } from '../runtime/errors.js'
import type { Share } from '../sparse/distributed/share.js'
import { toVector } from '../sparse/input.js'
import { readShared } from './vectors.js'

/** For each of this rank's rows, 0 if it is in the first field and 1 if in the second. */
export async function loadFields(
  { fields }: Settings,
  share: Share,
  options: ReadOptions,
): Promise<Uint8Array | undefined> {
  if (fields === undefined) return undefined
  const [name, columns] =
    typeof fields === 'string'
      ? [inputPlace(fields).name, await readShared(fields, share, { ...options, format: 'dense' })]
      : ['fields', [toVector('fields', fields, share.block.rows)]]
  const refusal = (cause: string): KrylovError =>
    new KrylovError('bad-vector', `${name} ${cause}, but fields are one whole number for each unknown.`)
  const [{ field, values }] = columns
  if (columns.length > 1) throw refusal(`has ${columns.length} columns`)
  if (field !== 'real') throw refusal('is complex')
  const odd = values.findIndex((value) => !Number.isInteger(value))
  const cause = firstOf(
    share.communicator,
    odd < 0 ? undefined : `has ${values[odd]} in row ${share.firstRow + odd + 1}`,
  )
  if (cause) throw refusal(cause)
  return new Uint8Array(values.map((value) => Number(value !== 0)))
}
