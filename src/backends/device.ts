import type { Scope } from '../runtime/scope.js'
import type { Backend } from './backend.js'
import type { ValueType } from './handles.js'

export const MAX_THREADS = 256

/** Why a backend or device cannot be used, and how to get it. */
export interface Obstacle {
  readonly reason: string
  readonly remedy: string
}

/** Kernels that only some preconditioners need: those of `Backend.setup`, and of `Backend.direct`. */
export type KernelSet = 'setup' | 'direct'

/** What a solve may need, beside the kernels for single entries in double precision. */
export interface KernelNeeds {
  readonly type: ValueType
  readonly blockSize: number
  readonly sets: readonly KernelSet[]
}

export interface Device {
  readonly name: string
  readonly kind: 'cpu' | 'gpu'
  /** Absent where the driver does not tell. */
  readonly memoryBytes?: number
  /** The bytes that a backend on it can be counted on to hold. */
  readonly capacity: number
  /** Whether it has double precision. Without it, residuals are checked on the host. */
  readonly doubles: boolean
  /** Whether it has kernels for block matrices. */
  readonly blocks: boolean
  readonly obstacle?: Obstacle
  /** Whether its first solve would wait seconds for a compiler. */
  isCold?(): Promise<boolean>
  /** Starts in the background what a large matrix will need. `open` finds it ready if it follows the scope's end. */
  standBy?(scope: Scope, threads: number): void
  /** Does side by side what `open` and the loading of kernels would do in turn. It asks for `needs` only if it must compile. */
  warmUp?(double: ValueType, needs: () => Promise<KernelNeeds>): Promise<void>
  open(threads: number): Backend
}

/** A backend's devices on this machine, in the order that `--device` counts them. */
export type Survey = readonly Device[] | Obstacle
