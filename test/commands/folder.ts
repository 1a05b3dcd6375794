// A scratch folder for one test.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'

/** Holds these files, and is removed when the test ends. */
export function folderWith(files = {}) {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'krylov-')))
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }))
  const path = (name) => join(cwd, name)
  const read = (name) => readFileSync(path(name), 'utf8')
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true })
    writeFileSync(path(name), content)
  }
  for (const [name, content] of Object.entries(files)) write(name, content)
  const results = (name = 'results/results.jsonl') =>
    read(name)
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
  return { cwd, path, read, write, results }
}

/** A diagonal matrix as Matrix Market. */
export function diagonal(...values) {
  const entries = values.map((value, k) => `${k + 1} ${k + 1} ${value}\n`).join('')
  return `%%MatrixMarket matrix coordinate real general\n${values.length} ${values.length} ${values.length}\n${entries}`
}

/** Symmetric with a positive diagonal, yet indefinite: an automatic solve gives CG up on it, for most b. */
export const INDEFINITE = '%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 1\n2 1 2\n2 2 1\n'
