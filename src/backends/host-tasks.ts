import type { Scalar } from './handles.js'

/** Lets the host take a turn between a backend's calls, in a recording too. That is how ranks exchange values. */
export interface HostTasks {
  /**
   * Enqueues a task. In a replay it is skipped, like any call, once the stop flag is set. The calls that it makes are
   * not recorded.
   */
  run(task: () => void): void
  /** For such a task: fills `parts` with the real and imaginary parts of the scalars from `first` on. */
  read(first: Scalar, parts: Float64Array): void
  write(parts: Float64Array, first: Scalar): void
}
