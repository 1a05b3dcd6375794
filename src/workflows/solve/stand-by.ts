import { deviceForLarge } from '../../auto/devices.js'
import type { Settings } from '../../options/schema.js'
import { withScope } from '../../runtime/scope.js'

/** A matrix that takes longer to read is large. The clock decides only when threads start, never a result. */
const LARGE_AFTER_MS = 100

/** Runs `read` and, if that takes long, has the device get ready meanwhile. */
export function standingBy<Result>(settings: Settings, read: () => Promise<Result>): Promise<Result> {
  return withScope(async (scope) => {
    let ready: Promise<void> | undefined
    const timer = setTimeout(() => {
      // What fails here fails again in the solve, which says so.
      ready = deviceForLarge(settings)
        .then((device) => device.standBy?.(scope, settings.threads))
        .catch(() => {})
    }, LARGE_AFTER_MS)
    try {
      return await read()
    } finally {
      clearTimeout(timer)
      await ready
    }
  })
}
