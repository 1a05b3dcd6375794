import { describe, expect, it } from 'vitest'
import { scheduleSweeps } from '../../src/backends/cpu/schedule.js'
import { readMatrix } from '../../src/index.js'
import { Pacer } from '../../src/runtime/pacer.js'

describe.each(['forward', 'backward'])('a %s sweep', (direction) => {
  const scheduleOf = async (A, threads) => (await scheduleSweeps(A, threads, new Pacer()))[direction]

  it.each([
    ['poisson3d:48', 2],
    ['poisson3d:64', 4],
    ['poisson27:40', 2],
    ['elasticity3d:16', 2],
  ])('of %s uses %i threads, and reads only finished rows', async (spec, threads) => {
    const A = await readMatrix(spec)
    const schedule = await scheduleOf(A, threads)
    expect(schedule.threads).toBe(threads)

    const taskOf = new Int32Array(A.rows).fill(-1)
    let covered = 0
    for (let task = 0; 3 * task < schedule.tasks.length; task++) {
      const [begin, end] = schedule.tasks.subarray(3 * task)
      taskOf.fill(task, begin, end)
      covered += end - begin
    }
    expect([covered, taskOf.includes(-1)]).toEqual([A.rows, false])

    const racing = taskOf.findIndex((task, row) =>
      A.colIdx.subarray(A.rowPtr[row], A.rowPtr[row + 1]).some((column) => {
        const needed = direction === 'forward' ? column < row : column > row
        return needed && taskOf[column] !== task && taskOf[column] >= schedule.tasks[3 * task + 2]
      }),
    )
    expect(racing).toBe(-1)
  })

  it.each([
    ['poisson3d:48', 1],
    ['poisson3d:10', 2],
    ['poisson2d:200', 2],
  ])('of %s with %i threads is one task', async (spec, threads) => {
    const A = await readMatrix(spec)
    expect(await scheduleOf(A, threads)).toEqual({ tasks: Int32Array.of(0, A.rows, 0), threads: 1 })
  })
})
