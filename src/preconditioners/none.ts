import type { Preconditioner, PreconditionerContext } from './preconditioner.js'

/** M = I */
export async function none({ backend }: PreconditionerContext): Promise<Preconditioner> {
  return { identity: true, apply: (r, z) => backend.copy(r, z) }
}
