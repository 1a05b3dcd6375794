// What a rank needs of the C library and Node does not offer.
import { openSync } from 'node:fs'
import { constants, devNull } from 'node:os'
import { bindLibrary } from '../../runtime/native.js'

const libc = bindLibrary(['libc.so.6', 'libSystem.B.dylib'], {
  sched_yield: 'int',
  dup2: 'int int int',
  alarm: 'uint uint',
})
const loader = bindLibrary(['libdl.so.2', 'libSystem.B.dylib'], {
  dlopen: 'uint64 str int',
  dlsym: 'uint64 uint64 str',
})

/**
 * Loads a library globally, so that its plug-ins can see it, and returns a look-up of its symbols' addresses, which
 * gives 0 for a missing one. It is never unloaded: MPI reroutes `munmap` through code of its own, and Node still calls
 * that while it exits.
 */
export function loadPermanently(file: string): ((symbol: string) => bigint | number) | undefined {
  const library = loader?.dlopen(file, constants.dlopen.RTLD_LAZY | constants.dlopen.RTLD_GLOBAL)
  return loader && library ? (symbol) => loader.dlsym(library, symbol) : undefined
}

/** Lets another process have the core, if one is waiting for it. */
export function yieldCore(): void {
  libc?.sched_yield()
}

/** Discards all that the process prints from now on, and has it killed if it lasts longer than this. */
export function dieQuietlyWithin(seconds: number): void {
  const nowhere = openSync(devNull, 'w')
  for (const descriptor of [1, 2]) libc?.dup2(nowhere, descriptor)
  libc?.alarm(seconds)
}
