import { diagonal } from './diagonal.js'
import { matching } from './matching.js'
import { ruiz } from './ruiz.js'
import type { Scaling } from './scaling.js'

export const SCALINGS = { none: undefined, diagonal, ruiz, matching } satisfies Record<string, Scaling | undefined>

export type ScalingName = keyof typeof SCALINGS
