import type { SystemData } from '../engine/prepared-system.js'
import type { Settings } from '../options/schema.js'
import type { Share } from '../sparse/distributed/share.js'
import { loadFields } from './fields.js'
import { loadNearNullSpace, loadNullVectors } from './null-spaces.js'
import { withoutLayout } from './vectors.js'

/** All that the engine needs of a system: the matrix, and the vectors that the options give or name. */
export async function loadSystem(share: Share, settings: Settings, signal?: AbortSignal): Promise<SystemData> {
  const options = withoutLayout(settings, signal)
  return {
    share,
    nullSpace: await loadNullVectors(settings, share, options),
    nearNullSpace: await loadNearNullSpace(settings, share, options),
    fields: await loadFields(settings, share, options),
  }
}
