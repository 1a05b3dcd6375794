// Sends the command KRYLOV_TEST_SIGNAL as IC0 begins, a moment that nothing outside it can see.
import { once } from 'node:events'
import { PRECONDITIONERS } from '../../../dist/preconditioners/index.js'

const { analyse } = PRECONDITIONERS.ic0
const signal = process.env.KRYLOV_TEST_SIGNAL

PRECONDITIONERS.ic0.analyse = async (...operands) => {
  // Waiting for a signal does not keep a process alive.
  const keepAlive = setInterval(() => {}, 1000)
  process.kill(process.pid, signal)
  await once(process, signal)
  clearInterval(keepAlive)
  const plan = await analyse(...operands)
  const factor = (A, context) =>
    plan.factor(A, context).then((factored) => {
      process.stderr.write('The factorization ran to its end.\n')
      return factored
    })
  return { ...plan, factor }
}
