import { dirname } from 'node:path'
import { isMap, isScalar, isSeq, type Node } from 'yaml'
import { checkedValue, checkKey, type Entry, KEYS, mistake, overlay, type Value } from './entry.js'
import { readTree, type Tree } from './yaml.js'

const NULL = /^(null|~)$/i

/** The entries of a job file, each with the file's defaults and the command line's overrides beneath it. */
export async function readJobFile(path: string, overrides: Entry, signal?: AbortSignal): Promise<Entry[]> {
  const tree = await readTree(path, signal)
  const reader = new EntryReader(tree, dirname(path))
  const { defaults, jobs } = sectionsOf(tree)
  const common = overlay(reader.settings(defaults), overrides)
  if (!isSeq(jobs) || jobs.items.length === 0) {
    throw mistake(
      tree.placeOf(jobs),
      'there is no list of jobs. Write "jobs:" and then lines such as "- matrix: a.mtx".',
    )
  }
  return jobs.items.map((item) => {
    const node = tree.resolve(item)
    const entry = overlay(
      common,
      isMap(node) ? reader.settings(node) : new Map([['matrix', reader.values('matrix', node)]]),
    )
    if (!entry.get('matrix')?.length) throw mistake(tree.placeOf(node), 'this job has no matrix. Add "matrix: FILE".')
    return entry
  })
}

/** A file may also be the list of jobs alone. */
function sectionsOf({ root, placeOf, resolve }: Tree): Record<'defaults' | 'jobs', Node | null> {
  if (!isMap(root)) return { defaults: null, jobs: root }
  for (const { key } of root.items) {
    const place = placeOf(key as Node)
    if (KEYS.includes(String(key))) throw mistake(place, `${key} belongs in a job under "jobs:", or under "defaults:".`)
    checkKey(String(key), ['defaults', 'jobs'], place)
  }
  return { defaults: resolve(root.get('defaults', true)), jobs: resolve(root.get('jobs', true)) }
}

class EntryReader {
  /** Aliases may name one map any number of times. */
  private readonly known = new Map<Node, Entry>()

  constructor(
    private readonly tree: Tree,
    private readonly base: string,
  ) {}

  settings(node: Node | null): Entry {
    const { placeOf, resolve } = this.tree
    if (!node || (isScalar(node) && (node.value === '' || NULL.test(String(node.value))))) return new Map()
    if (!isMap(node)) throw mistake(placeOf(node), 'keys and values are expected here, as in "rtol: 1e-10".')
    const known = this.known.get(node)
    if (known) return known

    const own = new Map<string, Value[]>()
    const merged: Entry[] = []
    for (const pair of node.items) {
      const [key, value] = [String(pair.key), resolve(pair.value)]
      const place = placeOf(pair.key as Node)
      if (key === '<<') {
        merged.push(...(isSeq(value) ? value.items : [value]).map((each) => this.settings(resolve(each))).reverse())
        continue
      }
      if (/^\d/.test(key))
        throw mistake(place, 'a number stands where a key should. Is there a decimal comma before it?')
      checkKey(key, KEYS, place)
      if (!value) throw mistake(place, `${key} has no value. A list goes in brackets, as in [a, b].`)
      own.set(key, this.values(key, value))
    }
    const entry = overlay(...merged, own)
    this.known.set(node, entry)
    return entry
  }

  values(key: string, node: Node | null): Value[] {
    const { placeOf, resolve } = this.tree
    if (isScalar(node) && node.type === 'PLAIN' && NULL.test(String(node.value))) return []
    const items = isSeq(node) ? node.items.map(resolve) : [node]
    if (items.length === 0) throw mistake(placeOf(node), `the list of ${key} is empty, which would make no job.`)
    return items.map((item) => {
      if (isScalar(item)) return checkedValue(key, String(item.value), placeOf(item), this.base)
      throw mistake(
        placeOf(item),
        `${key} takes a value or a list of values. Put quotes around one that starts with {.`,
      )
    })
  }
}
