import { spawnSync } from 'node:child_process'
import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, it } from 'vitest'
import { scratch } from '../formats/helpers.js'

const SCRIPT = fileURLToPath(new URL('../../scripts/check-imports.js', import.meta.url))
const { pathOf, fileOf } = scratch()

function check(root, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(pathOf(`${root}/${name}`)), { recursive: true })
    fileOf(text, `${root}/${name}`)
  }
  const { status, stdout } = spawnSync(process.execPath, [SCRIPT, root], { cwd: pathOf(''), encoding: 'utf8' })
  return { status, lines: stdout.trim().split('\n').sort() }
}

it('passes imports that point down', () => {
  const files = {
    'commands/a.ts': "import chalk from 'chalk'\nimport { a } from '../workflows/a.js'",
    'backends/cpu/a.ts': "import { a } from '../../runtime/a.js'\nimport { b } from '../gpu/b.js'",
    'runtime/a.ts': "import fs from 'node:fs'\n// import { a } from '../commands/a.js'",
  }
  expect(check('good', files)).toEqual({ status: 0, lines: ['Imports point one way in all 3 files.'] })
})

it('names every import that does not', () => {
  const files = {
    'engine/a.ts': "import { read } from '../formats/index.js'",
    'formats/a.ts': "export * from '../backends/index.js'",
    'operators/a.ts': "import { cg } from '../solvers/cg.js'",
    'runtime/a.ts': "import type { A } from '../sparse/a.js'",
    'solvers/a.ts': "const a = await import('../backends/cpu/a.js')",
    'unlisted/a.ts': "import '../runtime/a.js'",
    'workflows/a.ts': "import chalk from 'chalk'",
  }
  const lines = Object.entries(files).map(([name, text]) => `bad/${name} must not import ${text.split("'")[1]}`)
  expect(check('bad', files)).toEqual({ status: 1, lines })
})

it('names a cycle, even one of types or of late imports', () => {
  const files = {
    'engine/a.ts': "import { b } from './b.js'\nimport { c } from './inner/c.js'",
    'engine/b.ts': "const c = await import('./inner/c.js')",
    'engine/inner/c.ts': "import type { A } from '../a.js'",
  }
  const lines = ['A cycle: engine/a.ts -> engine/b.ts -> engine/inner/c.ts -> engine/a.ts']
  expect(check('cycle', files)).toEqual({ status: 1, lines })
})
