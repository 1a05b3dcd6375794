import { existsSync } from 'node:fs'
import { promisify } from 'node:util'
import koffi from 'koffi'

/** Compilers recurse deeply, and koffi gives a call made off the main thread only a small stack. */
const STACK_BYTES = 8 << 20
/** koffi keeps the stacks of this many concurrent calls for reuse. */
const CALLS_AT_ONCE = 8

try {
  koffi.config({ sync_stack_size: STACK_BYTES, async_stack_size: STACK_BYTES, resident_async_pools: CALLS_AT_ONCE })
} catch {
  // The program that uses this library has already loaded something through koffi, so its settings stand.
}

type NativeArgument = bigint | number | string | ArrayBufferView | readonly string[] | null

export interface NativeFunction {
  (...args: NativeArgument[]): number | bigint
  /** The same call on another thread, which leaves the event loop free. */
  later(...args: NativeArgument[]): Promise<number | bigint>
}

/**
 * Loads the first of these libraries that exists, and binds its functions. A signature is the result's type and then the
 * parameters'. Handles are 64-bit integers. Undefined if there is no such library.
 */
export function bindLibrary<Name extends string>(
  candidates: readonly string[],
  signatures: Record<Name, string>,
): Record<Name, NativeFunction> | undefined {
  for (const path of candidates) {
    try {
      const library = koffi.load(path)
      const bound = Object.entries<string>(signatures).map(([name, signature]) => {
        const [result, ...parameters] = signature.split(' ')
        const call = library.func(name, result, parameters)
        return [name, Object.assign((...args: NativeArgument[]) => call(...args), { later: promisify(call.async) })]
      })
      return Object.fromEntries(bound)
    } catch {
      // Absent, or too old to have every function.
    }
  }
  return undefined
}

/** koffi unloads a library that nothing refers to. */
const preloaded = new Map<string, unknown>()

/** Loads a library, if it exists, so that another finds it by its bare name. */
export function preloadLibrary(path: string): void {
  if (!preloaded.has(path) && existsSync(path)) preloaded.set(path, koffi.load(path))
}

/** The 64-bit value that `call` leaves in an output parameter. */
export function output(call: (cell: BigUint64Array) => void): bigint {
  const cell = new BigUint64Array(1)
  call(cell)
  return cell[0]
}

/** The C string that `call` leaves in a buffer. */
export function outputText(capacity: number, call: (buffer: Buffer) => void): string {
  const buffer = Buffer.alloc(capacity + 1)
  call(buffer)
  return buffer.toString('utf8', 0, buffer.indexOf(0)).trim()
}

/** Where a buffer's bytes lie, for a parameter that points to pointers. It stays there for as long as it lives. */
export function addressOf(buffer: Buffer): bigint {
  return koffi.address(buffer)
}

export function textAt(address: bigint): string {
  return koffi.decode.string(address)
}
