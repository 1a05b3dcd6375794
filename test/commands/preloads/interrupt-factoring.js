// Sends the command KRYLOV_TEST_SIGNAL as IC0 begins, a moment that nothing outside it can see.
import { once } from 'node:events'
import { PRECONDITIONERS } from '../../../dist/preconditioners/index.js'

const { build } = PRECONDITIONERS.ic0
const signal = process.env.KRYLOV_TEST_SIGNAL

PRECONDITIONERS.ic0.build = async (context) => {
  // Waiting for a signal does not keep a process alive.
  const keepAlive = setInterval(() => {}, 1000)
  process.kill(process.pid, signal)
  await once(process, signal)
  clearInterval(keepAlive)
  const factor = await build(context)
  process.stderr.write('The factorization ran to its end.\n')
  return factor
}
