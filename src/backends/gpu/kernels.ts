import type { ValueType } from '../handles.js'
import type { Driver } from './driver.js'
import { kernelSource } from './source.js'

/** Kernels that are compiled together. `any` is for those that touch no values, which every type's module has. */
export type Module = 'any' | ValueType | `${ValueType} blocks of ${number}`

export function moduleOf(type: ValueType, blockSize: number): Module {
  return blockSize === 1 ? type : `${type} blocks of ${blockSize}`
}

/** One device's compiled kernels, by module and name. */
export class Kernels {
  private readonly compiling = new Map<Module, Promise<void>>()
  private readonly modules = new Map<Module, (name: string) => bigint>()
  private readonly found = new Map<string, bigint>()

  constructor(readonly driver: Driver) {}

  load(type: ValueType, blockSize: number): Promise<void> {
    const module = moduleOf(type, blockSize)
    let compiled = this.compiling.get(module)
    if (!compiled) {
      compiled = this.driver.compile(kernelSource(type, blockSize)).then((finder) => {
        this.modules.set(module, finder)
        if (blockSize === 1) this.modules.set('any', finder)
      })
      this.compiling.set(module, compiled)
    }
    return compiled
  }

  find(module: Module, name: string): bigint {
    const key = `${module}.${name}`
    const kernel = this.found.get(key) ?? this.modules.get(module)?.(name)
    if (kernel === undefined) throw new Error(`The kernels for ${module} have not been loaded.`)
    this.found.set(key, kernel)
    return kernel
  }
}
