import { expect, it } from 'vitest'
import { expectRefusal, krylov } from './run.js'

it.each([[[]], [['help']]])('%j lists the commands', async (args) => {
  const stdout = expect.stringMatching(/devices .*generate .*solve /s)
  expect(await krylov(args)).toMatchObject({ exit: 0, stdout })
})

it.each([[['solve', '--help']], [['solve', '-h']], [['help', 'solve']]])('%j lists the flags', async (args) => {
  const stdout = expect.stringMatching(/--rhs-expr=EXPR.*--max-iter=N .*default: 10000/s)
  expect(await krylov(args)).toMatchObject({ exit: 0, stdout })
})

it('refuses an unknown command', () => expectRefusal(['slove', 'A.mtx'], 2, 'bad-option', /no command "slove"/))
