// NVRTC takes seconds for a whole source, so several threads each compile all of it with only some files' kernels.

/** With more, the largest file would take as long. */
const PARTS = 8
const FILE_START = /^(?=#line 1 ")/m
const DECLARATIONS = {
  kept: 'extern "C" __global__ __launch_bounds__(__VA_ARGS__) void',
  dropped: 'static __device__ void',
}

/** Takes what `joinSource` gives. Each kernel is in exactly one of the sources. */
export function splitSource(source: string): string[] {
  const files = source.split(FILE_START)
  const loads = new Array<number>(PARTS).fill(0)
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
export function hasKernel(binary: Buffer, name: string): boolean {
  return binary.includes(`.text.${name}\0`) || binary.includes(`.entry ${name}(`)
}
