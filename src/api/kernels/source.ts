import type { Source } from '../../backends/handles.js'
import { Pacer } from '../../runtime/pacer.js'
import type { Scope } from '../../runtime/scope.js'
import { blockPattern } from '../../sparse/blocks.js'
import type { CsrMatrix } from '../../sparse/types.js'
import type { Home } from './lifetime.js'

/** What a backend builds a matrix or a factor from, for as long as `scratch` lasts. */
export async function sourceOf(
  { backend }: Home,
  scratch: Scope,
  host: CsrMatrix,
  blockSize: number,
  hermitian: boolean,
): Promise<Source> {
  const pacer = new Pacer()
  const blocks = blockSize > 1 ? await blockPattern(host, blockSize, pacer) : undefined
  return { staged: await backend.stage(scratch, host, pacer), scale: 1, hermitian, blocks }
}
