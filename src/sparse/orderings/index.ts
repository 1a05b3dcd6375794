import { amd } from './amd.js'
import { color } from './color.js'
import type { Ordering } from './graph.js'
import { rcm } from './rcm.js'

export const ORDERINGS = { none: undefined, rcm, amd, color } satisfies Record<string, Ordering | undefined>

export type OrderingName = keyof typeof ORDERINGS
