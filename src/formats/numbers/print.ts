import { WASM_PAGE_BYTES } from '../../runtime/bytes.js'
import { wasmModule } from '../../runtime/wasm.js'
import { FREE, kernelMemory } from './memory.js'

/** With its separator, no number is longer; the kernel's overrun fits in two. */
const BYTES_PER_NUMBER = 26

let kernel: { memory: WebAssembly.Memory; print(...args: number[]): number } | undefined

/**
 * Lines of indices, printed from 1, and then `valueCount` values, each in the shortest form that reads back as the
 * same bits.
 */
export function printLines(
  indices: readonly Int32Array[],
  values: Float64Array,
  valueCount: number,
  separator: string,
): Uint8Array {
  const { memory, print } = loadKernel()
  const lines = values.length / valueCount
  const firstIndex = FREE + values.byteLength
  const text = firstIndex + 4 * lines * indices.length
  const missing = text + BYTES_PER_NUMBER * (lines * indices.length + values.length + 2) - memory.buffer.byteLength
  if (missing > 0) memory.grow(Math.ceil(missing / WASM_PAGE_BYTES))

  new Float64Array(memory.buffer).set(values, FREE / 8)
  for (const [column, list] of indices.entries())
    new Int32Array(memory.buffer).set(list, firstIndex / 4 + column * lines)
  const end = print(text, lines, firstIndex, indices.length, FREE, valueCount, separator.charCodeAt(0))
  return new Uint8Array(memory.buffer).slice(text, end)
}

function loadKernel(): NonNullable<typeof kernel> {
  if (kernel) return kernel
  const memory = kernelMemory({ bytes: FREE, shared: false }, () => true)
  const { exports } = new WebAssembly.Instance(wasmModule('print'), { env: { memory } })
  kernel = { memory, print: exports.print as (...args: number[]) => number }
  return kernel
}
