// Node keeps its own modules compiled, but only for V8's default flags. With any other, a thread takes twice as long to start.
import { setFlagsFromString } from 'node:v8'

export const NODE_MAJOR = Number.parseInt(process.versions.node, 10)

/** The bytecodes that a function runs before Node 20 looks at it for optimising. */
const INTERRUPT_BUDGET = { usual: 67_584, patient: 1_000_000 }

/** A process that lasts longer gains by optimising early. */
const SHORT_MS = 400

let patient = false

/** Runs `work` with these flags switched `on` or off, which must be the opposite of their defaults. */
export function withFlags<Result>(flags: readonly string[], on: boolean, work: () => Result): Result {
  const set = (value: boolean): void => {
    for (const flag of flags) setFlagsFromString(value ? `--${flag}` : `--no-${flag}`)
  }
  set(on)
  try {
    return work()
  } finally {
    set(!on)
  }
}

/**
 * For a process that is ours and may be short. Node 20 has no middle tier, and spends a seventh of a small solve on
 * optimising loops that have ended by the time it is done.
 */
export function optimiseLater(): void {
  patient = NODE_MAJOR === 20
  if (!patient) return
  setFlagsFromString(`--interrupt-budget=${INTERRUPT_BUDGET.patient}`)
  setTimeout(restoreFlags, SHORT_MS).unref()
}

/** Undoes `optimiseLater`. */
export function restoreFlags(): void {
  if (patient) setFlagsFromString(`--interrupt-budget=${INTERRUPT_BUDGET.usual}`)
  patient = false
}
