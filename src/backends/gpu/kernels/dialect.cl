// What lets one source be both CUDA C++ and OpenCL C. The host defines GROUP_SIZE, SLICE, BLOCK, SINGLE and COMPLEX.

#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
#define LEAN_KERNEL KERNEL
#define TILE_KERNEL KERNEL
// If a function that takes a SHARED array is not inlined, PoCL may give all groups the same array.
#ifdef POCL_DEVICE_ADDRESS_BITS
#define FUNCTION static __attribute__((always_inline))
#else
#define FUNCTION static inline
#endif
#define GLOBAL __global
#define RESTRICT restrict
#define SHARED __local
#define SHARED_POINTER __local
#define LOCAL_ID ((int)get_local_id(0))
#define GROUP_ID ((int)get_group_id(0))
#define GROUP_COUNT ((int)get_num_groups(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define ATOMIC_MIN atomic_min
#define ATOMIC_MAX atomic_max
#define ATOMIC_OR atomic_or
#define ATOMIC_AND atomic_and
#define ATOMIC_ADD atomic_add
#define ATOMIC_CAS atomic_cmpxchg
#define POPCOUNT popcount
#define FLOAT_BITS as_int
#define BITS_FLOAT as_float
#define HIGH_BITS(number) ((int)(as_long(number) >> 32))
#define STREAM(pointer) (*(pointer))
#define STREAM_TO(pointer, value) (*(pointer) = (value))
typedef long Offset;
#else
// ../cuda-parts.ts defines BOUNDED_KERNEL, which takes the launch bounds.
#define KERNEL BOUNDED_KERNEL(GROUP_SIZE)
// Left alone, the compiler spends so many registers on such a kernel that too few loads are in flight.
#define LEAN_KERNEL BOUNDED_KERNEL(GROUP_SIZE, COMPLEX ? 2 : 4)
// One that keeps a tile in registers may have many, but a second group must fit beside it.
#define TILE_KERNEL BOUNDED_KERNEL(GROUP_SIZE, 2)
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define RESTRICT __restrict__
#define SHARED __shared__
#define SHARED_POINTER
#define LOCAL_ID ((int)threadIdx.x)
#define GROUP_ID ((int)blockIdx.x)
#define GROUP_COUNT ((int)gridDim.x)
#define BARRIER() __syncthreads()
#define ATOMIC_MIN atomicMin
#define ATOMIC_MAX atomicMax
#define ATOMIC_OR atomicOr
#define ATOMIC_AND atomicAnd
#define ATOMIC_ADD atomicAdd
#define ATOMIC_CAS atomicCAS
#define POPCOUNT __popc
#define FLOAT_BITS __float_as_int
#define BITS_FLOAT __int_as_float
#define HIGH_BITS __double2hiint
// A load or a store of something used once, which should not push reused data out of the cache.
#define STREAM(pointer) __ldcs(pointer)
#define STREAM_TO(pointer, value) __stcs(pointer, value)
typedef long long Offset;
#endif

#define IN(type) GLOBAL const type *RESTRICT
#define OUT(type) GLOBAL type *

#define THREAD_ID ((Offset)GROUP_ID * GROUP_SIZE + LOCAL_ID)
#define THREAD_COUNT ((Offset)GROUP_COUNT * GROUP_SIZE)
// Shares 0…count among all threads, however many the launch has.
#define FOR_EACH(i, count) for (Offset i = THREAD_ID; i < (count); i += THREAD_COUNT)

// A recorded kernel may start while the one before it is running, which hides most of a launch's latency. It then waits
// here for that one to end, and lets the next start.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
FUNCTION void AWAIT_EARLIER() { asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory"); }
#else
#define AWAIT_EARLIER() (void)0
#endif

// The first parameters of every kernel that can be recorded: all scalars, and the slot of the run's stop flag. Such a
// kernel asks STOPPED before it touches memory.
#define GUARD OUT(Scalar) scalars, int stop
#define STOPPED (AWAIT_EARLIER(), scalars[stop].x != 0)
