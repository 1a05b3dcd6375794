import { WasmMemory } from '../../runtime/wasm-memory.js'
import { type Space, VALUE_TYPES, type ValueType, type Vector } from '../handles.js'

/** Kernels work on packs of two reals, so a real vector of odd length is followed by a zero. */
export interface CpuVector extends Vector {
  readonly address: number
}

export function packsOf({ length, type }: Space): number {
  return VALUE_TYPES[type].field === 'real' ? Math.ceil(length / 2) : length
}

export type Reals = Float32Array | Float64Array

/** The memory that all of a solve's threads share. */
export class Heap extends WasmMemory {
  constructor() {
    super('The cpu backend')
  }

  /** `count` values as their real numbers, two for each complex one. */
  reals(address: number, count: number, type: ValueType): Reals {
    const { single, bytes } = VALUE_TYPES[type]
    return single ? this.floats(address, (count * bytes) / 4) : this.doubles(address, (count * bytes) / 8)
  }
}
