// Where a factor and its updates lie: in the heap while that has room, and otherwise in a far buffer of any size, from which
// kernels copy a tile at a time.
import { adviseHugePages, pageReleaser } from '../../../runtime/huge-pages.js'
import { Pool } from '../../../runtime/pool.js'
import type { Scope } from '../../../runtime/scope.js'
import { wasmModule } from '../../../runtime/wasm.js'
import { withMemory } from '../../../sparse/assembly/memory.js'
import type { Machine } from '../machine.js'
import { FAR } from './kernels/layout.js'
import type { Layout } from './layout.js'

export interface Storage {
  readonly factorAt: number
  readonly updatesAt: number
  /** The threads that can reach both. */
  readonly pool: Pool
}

/** The updates last only as long as `scratch`. The heap keeps `spare` bytes free. */
export async function allocate(
  { heap, pool, threads }: Machine,
  { scope, scratch }: { scope: Scope; scratch: Scope },
  { factorBytes, updates, module }: Layout,
  spare: number,
): Promise<Storage> {
  const inHeap = (owner: Scope, bytes: number) =>
    heap.hasRoom(bytes + spare) ? heap.allocate(owner, bytes) : undefined
  const factorAt = inHeap(scope, factorBytes)
  const updatesAt = inHeap(scratch, updates.bytes)
  if (factorAt !== undefined && updatesAt !== undefined) return { factorAt, updatesAt, pool }

  const kept = factorAt === undefined ? factorBytes : 0
  const bytes = kept + (updatesAt === undefined ? updates.bytes : 0)
  const far = withMemory(bytes, 'The factor', () => new SharedArrayBuffer(bytes))
  await adviseHugePages(far, bytes)
  const release = await pageReleaser(far)
  const own = new Pool({ [module]: () => wasmModule(module) }, heap.memory, threads, far)
  scratch.defer(() => release(kept))
  scope.defer(() => {
    own.close()
    release(0)
  })
  return { factorAt: factorAt ?? FAR, updatesAt: updatesAt ?? FAR + kept, pool: own }
}
