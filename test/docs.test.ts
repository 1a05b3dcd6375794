import { execFile } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { expect, it } from 'vitest'

const PAGES = [
  'README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
]
const matchesIn = (page, pattern) => [...readFileSync(page, 'utf8').matchAll(pattern)].map(([, found]) => found)

const EXAMPLES = PAGES.flatMap((page) =>
  matchesIn(page, /^```js\n(import .*?)^```/gms).map((code, index) => [page, index + 1, code]),
)

it.concurrent.each(EXAMPLES)('%s: example %i prints what its comments say', async (_page, _number, code) => {
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', code])
  const promised = [...code.matchAll(/^ *console\.log.* \/\/ (.*)$/gm)].map(([, line]) => line)
  expect(stdout.trimEnd().split('\n')).toEqual(promised)
})

it.each(PAGES)('%s links only to files that exist', (page) => {
  const targets = matchesIn(page, /\]\((?!https?:|#)([^)#]+)/g)
  expect(targets.filter((target) => !existsSync(join(dirname(page), target)))).toEqual([])
})
