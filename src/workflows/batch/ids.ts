import { dirname, sep } from 'node:path'
import { type Given, varyingKeys } from '../../options/command-line.js'
import { type Draft, inputsIn } from './drafts.js'
import { stemOf } from './names.js'

const LONGEST_ID = 100

/** Text made fit to be part of a file's name. */
export function slug(text: string): string {
  return [...text.replace(/[^\p{L}\p{M}\p{N}.+-]+/gu, '_').replace(/^[.-]/, '_')].slice(0, LONGEST_ID).join('')
}

/** A job is called by its `id` or else its matrix, and then by whatever tells it from the others so called. */
export function idsOf(drafts: readonly Draft[]): string[] {
  const names = drafts.map(({ entry, matrix }) => entry.get('id')?.[0]?.text ?? slug(stemOf(matrix.name)))
  const words = drafts.map(wordsOf)
  const namesakes = new Map<string, Given[]>(names.map((name) => [name, []]))
  for (const [index, name] of names.entries()) namesakes.get(name)?.push(words[index])
  const telling = new Map([...namesakes].map(([name, group]) => [name, varyingKeys(group)]))

  // Some file systems ignore case.
  const taken = new Map<string, number>()
  return names.map((name, index) => {
    const told = slug((telling.get(name) ?? []).flatMap((key) => words[index][key] ?? []).join('-')).replace(/_$/, '')
    const wanted = told ? `${name}-${told}` : name
    let id = wanted
    let count = taken.get(wanted.toLowerCase()) ?? 1
    while (taken.has(id.toLowerCase())) id = `${wanted}-${++count}`
    taken.set(id.toLowerCase(), 1).set(wanted.toLowerCase(), count)
    return id
  })
}

function wordsOf(draft: Draft): Record<string, string | undefined> {
  const { matrix, rhsExpr, options, attached } = draft
  const files = inputsIn(draft).flatMap(([key, input]) => {
    // A vector that lies beside its matrix is told apart by that already.
    const beside = key !== 'matrix' && dirname(input.path) === dirname(matrix.path)
    const folders = beside ? [] : dirname(input.name).split(sep)
    const parts = folders.map((folder) => (/^\.*$/.test(folder) ? undefined : folder))
    return [...parts.map((part, depth) => [`${key} ${depth}`, part]), [key, stemOf(input.name)]]
  })
  const chosen = Object.entries(options)
    .filter(([flag]) => !(flag in attached))
    .map(([flag, value]) => [flag, typeof value === 'string' ? value : flag + value])
  return Object.fromEntries([...files, ...chosen, ['rhs-expr', rhsExpr]])
}
