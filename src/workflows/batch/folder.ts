// The names in an output folder, and the parts that a batch is split into.
import { KrylovError } from '../../runtime/errors.js'

export const RESULTS = 'results.jsonl'
export const TABLE = 'results.csv'
/** Results that were put out of `RESULTS`, because their job changed or is gone. */
export const EARLIER = 'earlier.jsonl'
export const LOCKS = '.locks'

/** The `index`th of `count` parts, from 1. */
export interface Shard {
  readonly index: number
  readonly count: number
}

export const WHOLE: Shard = { index: 1, count: 1 }

export function parseShard(text: string): Shard {
  const [index, count] = /^\s*(\d+)\s*\/\s*(\d+)\s*$/.exec(text)?.slice(1).map(Number) ?? []
  if (index >= 1 && index <= count && Number.isSafeInteger(count)) return { index, count }
  const advice = index === 0 ? ' Shards count from 1: give Slurm --array=1-N.' : ''
  throw new KrylovError('bad-option', `--shard must be I/N with I from 1 to N, not ${JSON.stringify(text)}.${advice}`)
}

/** Neighbours stay together, since they may share a matrix. */
export function partOf<Item>(items: readonly Item[], { index, count }: Shard): Item[] {
  return items.slice(Math.ceil(((index - 1) * items.length) / count), Math.ceil((index * items.length) / count))
}

export function shardName({ index, count }: Shard): string {
  return `shard-${index}-of-${count}`
}

/** The shard that a journal or a lock is named for. */
export function shardNamed(name: string): Shard | undefined {
  const match = /^shard-(\d+)-of-(\d+)(\.jsonl)?$/.exec(name)
  return match ? { index: Number(match[1]), count: Number(match[2]) } : undefined
}

/** Whether two runs are different parts of one split, and so have no job in common. */
export function areSiblings(a: Shard, b: Shard): boolean {
  return a.count === b.count && a.index !== b.index
}

/** Appends from several machines can overwrite each other on a network file system, so each shard has its own file. */
export function journalOf(shard: Shard): string {
  return shard.count === 1 ? RESULTS : `${shardName(shard)}.jsonl`
}

export function isOwnName(name: string): boolean {
  return ['', RESULTS, TABLE, EARLIER].includes(name) || name.startsWith(LOCKS) || shardNamed(name) !== undefined
}
