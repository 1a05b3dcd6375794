// The memory of the scanning and the printing kernel. The addresses are those of ../kernels/layout.ts.

import { WASM_PAGE_BYTES } from '../../runtime/bytes.js'
import { KrylovError } from '../../runtime/errors.js'

const SMALLEST_EXPONENT = -327
const LARGEST_EXPONENT = 324
const DIGIT_MASKS = 64
const WEIGHTS = 96
const TENS = 512
const FIVES = 1024

/** Where the tables end. */
export const FREE = 1 << 14

export const BATCH = 1 << 17
export const INDICES = 64
export const VALUES = INDICES + 2 * 4 * BATCH

/**
 * Memory that holds the powers of ten and five. Each power of five is scaled into [2¹²⁷, 2¹²⁸); if that leaves a
 * fraction, `roundsUp` decides. Pages that are never touched cost nothing.
 */
export function kernelMemory(
  { bytes, shared }: { bytes: number; shared: boolean },
  roundsUp: (exponent: number) => boolean,
): WebAssembly.Memory {
  const memory = reserve(Math.ceil(bytes / WASM_PAGE_BYTES), shared)
  new Uint8Array(memory.buffer, DIGIT_MASKS + 16, 16).fill(0x0f)
  // Each vector repeats one word: 127 − '9', 127 − 10, and the factors 10, 100 and 10000, each beside a 1.
  const weights = [0x46464646, 0x75757575, 0x0a010a01, 0x00010064, 0x00012710]
  for (const [at, word] of weights.entries()) new Uint32Array(memory.buffer, WEIGHTS + 16 * at, 4).fill(word)
  const words = new BigUint64Array(memory.buffer)
  for (let exponent = 0; exponent < 20; exponent++) words[TENS / 8 + exponent] = 10n ** BigInt(exponent)
  const store = (exponent: number, numerator: bigint, denominator: bigint): void => {
    const scaled = (numerator + (roundsUp(exponent) ? denominator - 1n : 0n)) / denominator
    words.set([scaled >> 64n, scaled], FIVES / 8 + 2 * (exponent - SMALLEST_EXPONENT))
  }
  for (let exponent = 0, power = 1n; exponent <= -SMALLEST_EXPONENT; exponent++, power *= 5n) {
    const bits = BigInt(Math.floor(exponent * Math.log2(5)) + 1)
    if (exponent <= LARGEST_EXPONENT) store(exponent, power << 128n, 1n << bits)
    if (exponent > 0) store(-exponent, 1n << (bits + 127n), power)
  }
  return memory
}

function reserve(pages: number, shared: boolean): WebAssembly.Memory {
  try {
    return new WebAssembly.Memory({ initial: pages, maximum: shared ? pages : undefined, shared })
  } catch (cause) {
    const message = 'The system refused the address space that WebAssembly reserves. Raise `ulimit -v`.'
    throw new KrylovError('out-of-memory', message, { cause })
  }
}
