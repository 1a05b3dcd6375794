// Preloaded: well into the iteration, the last rank fails or is sent the signal that KRYLOV_TEST_MISHAP names.
import { isMainThread } from 'node:worker_threads'
import { CpuBackend } from '../../dist/backends/cpu/backend.js'
import { KrylovError } from '../../dist/runtime/errors.js'

const { KRYLOV_TEST_MISHAP: mishap, PMI_RANK, PMI_SIZE, OMPI_COMM_WORLD_RANK, OMPI_COMM_WORLD_SIZE } = process.env
const isLast = Number(PMI_RANK ?? OMPI_COMM_WORLD_RANK) === Number(PMI_SIZE ?? OMPI_COMM_WORLD_SIZE) - 1
const { multiply } = CpuBackend.prototype
let products = 0

CpuBackend.prototype.multiply = function (...operands) {
  if (isMainThread && isLast && ++products === 20) {
    if (mishap === 'failure') throw new KrylovError('backend-failed', 'The device is gone.')
    process.kill(process.pid, mishap)
  }
  multiply.apply(this, operands)
}
