import { KrylovError } from '../runtime/errors.js'
import { WASM_PAGE_BYTES, wasmModule } from '../runtime/wasm.js'

/** 4 MiB: the kernel's tables, the longest line and a chunk after it. Pages that are never touched cost nothing. */
const MEMORY_PAGES = (4 << 20) / WASM_PAGE_BYTES

/** kernels/index.ts and kernels/layout.ts describe these. */
interface Kernel {
  readonly BATCH: WebAssembly.Global
  readonly INDICES: WebAssembly.Global
  readonly VALUES: WebAssembly.Global
  readonly TEXT: WebAssembly.Global
  scan(begin: number, end: number, limit: number, ...layout: number[]): number
  stoppedAt(): number
}

/** The parsing kernel and views of its memory. */
export interface Scanner {
  readonly kernel: Kernel
  readonly batch: number
  readonly text: Uint8Array
  readonly indices: readonly Int32Array[]
  readonly values: Float64Array
}

let shared: Scanner | undefined

/** One scanner serves the whole process, so nothing in its memory may be relied on across an `await`. */
export function scanner(): Scanner {
  shared ??= createScanner()
  return shared
}

function createScanner(): Scanner {
  const memory = createMemory()
  const { buffer } = memory
  const storePowerOfFive = (exponent: number, address: number): void => {
    const power = leadingBitsOfPowerOfFive(exponent)
    new BigUint64Array(buffer, address, 2).set([power >> 64n, power])
  }
  const imports = { env: { memory }, decimal: { storePowerOfFive } }
  const kernel = new WebAssembly.Instance(wasmModule('parse'), imports).exports as unknown as Kernel
  const batch: number = kernel.BATCH.value
  return {
    kernel,
    batch,
    text: new Uint8Array(buffer, kernel.TEXT.value),
    indices: [0, 1].map((column) => new Int32Array(buffer, kernel.INDICES.value + 4 * batch * column, batch)),
    values: new Float64Array(buffer, kernel.VALUES.value, 2 * batch),
  }
}

function createMemory(): WebAssembly.Memory {
  try {
    return new WebAssembly.Memory({ initial: MEMORY_PAGES, maximum: MEMORY_PAGES })
  } catch (cause) {
    const message = 'The system refused the address space that WebAssembly reserves. Raise `ulimit -v`.'
    throw new KrylovError('out-of-memory', message, { cause })
  }
}

/**
 * 5^exponent scaled into [2¹²⁷, 2¹²⁸) and rounded down. The reciprocal of a power below 2⁶⁴ is rounded up instead,
 * so that a quotient which is exact does not come out just short.
 */
function leadingBitsOfPowerOfFive(exponent: number): bigint {
  const power = 5n ** BigInt(Math.abs(exponent))
  const bits = BigInt(power.toString(2).length)
  if (exponent >= 0) return (power << 128n) >> bits
  return (1n << (bits + 127n)) / power + (bits <= 64n ? 1n : 0n)
}
