import type { ValueType } from '../handles.js'
import type { Driver } from './driver.js'
import { kernelSource } from './source.js'

/** One device's compiled kernels, by value type and name. */
export class Kernels {
  private readonly compiling = new Map<ValueType, Promise<void>>()
  private readonly modules = new Map<ValueType | 'any', (name: string) => bigint>()
  private readonly found = new Map<string, bigint>()

  constructor(readonly driver: Driver) {}

  load(type: ValueType): Promise<void> {
    let compiled = this.compiling.get(type)
    if (!compiled) {
      compiled = this.driver.compile(kernelSource(type)).then((module) => {
        this.modules.set(type, module).set('any', module)
      })
      this.compiling.set(type, compiled)
    }
    return compiled
  }

  /** `any` is for kernels that touch no vector's values, which every type's module has. */
  find(type: ValueType | 'any', name: string): bigint {
    const key = `${type}.${name}`
    const kernel = this.found.get(key) ?? this.modules.get(type)?.(name)
    if (kernel === undefined) throw new Error(`The kernels for ${type} have not been loaded.`)
    this.found.set(key, kernel)
    return kernel
  }
}
