import { operatorOn } from '../operators/operator.js'
import { type Builder, costOf } from './preconditioner.js'

/** M = I */
export const none: Builder = {
  identity: true,
  diagonal: true,
  blocks: 'any',
  analyse: async ({ host }) => ({
    cost: costOf(host, 0),
    async factor({ space }, { backend }) {
      return { ok: true, M: { ...operatorOn(space, (r, z) => backend.copy(r, z)), identity: true }, facts: {} }
    },
  }),
}
