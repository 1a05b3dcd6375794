// NVRTC takes seconds for a whole source, so several threads each compile all of it with only some files' kernels.
import { deserialize, serialize } from 'node:v8'
import { availableCores } from '../../runtime/cgroup.js'
import { cachedBinary } from './cache.js'
import type { Target } from './nvrtc.js'

/** With more, the largest file would take as long. */
const MOST_PARTS = 16
const FILE_START = /^(?=#line 1 ")/m
const DECLARATIONS = {
  kept: 'extern "C" __global__ __launch_bounds__(__VA_ARGS__) void',
  dropped: 'static __device__ void',
}

export interface Part {
  readonly binary: Buffer
  readonly kernels: readonly string[]
}

/** Takes what `joinSource` gives. Each kernel is in exactly one of the sources. */
export function splitSource(source: string, parts = Math.min(MOST_PARTS, availableCores())): string[] {
  const files = source.split(FILE_START)
  const loads = new Array<number>(parts).fill(0)
  const partOf = new Map<string, number>()
  for (const file of files.filter((each) => /^ *\w*KERNEL /m.test(each)).sort((a, b) => b.length - a.length)) {
    const lightest = loads.indexOf(Math.min(...loads))
    partOf.set(file, lightest)
    loads[lightest] += file.length
  }
  const within = (part: number, file: string): string => {
    const declaration = partOf.get(file) === part ? DECLARATIONS.kept : DECLARATIONS.dropped
    return `#define BOUNDED_KERNEL(...) ${declaration}\n${file}\n#undef BOUNDED_KERNEL\n`
  }
  return [...new Set(partOf.values())].map((part) => files.map((file) => within(part, file)).join(''))
}

/** For machine code or PTX. */
export function kernelsIn(binary: Buffer): string[] {
  const found = binary.toString('latin1').matchAll(/\.text\.(\w+)\0|\.entry (\w+)\(/g)
  return [...new Set(Array.from(found, ([, inCode, inPtx]) => inCode ?? inPtx))]
}

/** Compiles for one card, and no source twice. */
export class PartCompiler {
  private readonly started = new Map<string, Promise<Part[]>>()

  constructor(readonly target: Target) {}

  /** From the cache, where it has them. Otherwise `meanwhile` runs beside the compiler. */
  partsOf(source: string, meanwhile?: () => Promise<unknown>): Promise<Part[]> {
    const { nvrtc, architecture } = this.target
    const compile = async (part: string): Promise<Part> => {
      const binary = await nvrtc.compile(part, architecture)
      return { binary, kernels: kernelsIn(binary) }
    }
    const compileAll = async (): Promise<Buffer> => {
      const [parts] = await Promise.all([Promise.all(splitSource(source).map(compile)), meanwhile?.()])
      return serialize(parts)
    }
    const identity = ['cuda', nvrtc.version, architecture, process.versions.v8, source]
    const parts = this.started.get(source) ?? cachedBinary(identity, compileAll).then<Part[]>(deserialize)
    this.started.set(source, parts)
    return parts
  }
}
