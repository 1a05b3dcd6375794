// The C library's calls on memory. Each set is undefined on a system that lacks it.
import { bindLibrary } from './native.js'

export const libc = bindLibrary(['libc.so.6', 'msvcrt.dll', 'libSystem.dylib'], {
  memcpy: 'void void* void* size_t',
  memset: 'void void* int size_t',
})

export const linux = bindLibrary(['libc.so.6'], { madvise: 'int uint64 size_t int' })

export { addressOf } from './native.js'
