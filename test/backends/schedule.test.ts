import { describe, expect, it } from 'vitest'
import { scheduleSweeps } from '../../src/backends/cpu/schedule.js'
import { readMatrix } from '../../src/index.js'
import { Pacer } from '../../src/runtime/pacer.js'

const scheduleOf = (A, threads) => scheduleSweeps({ ...A, size: 1 }, threads, new Pacer())

describe.each(['forward', 'backward'])('a %s sweep', (direction) => {
  it.each([
    ['poisson3d:48', 2],
    ['poisson3d:64', 4],
    ['poisson3d:72', 16],
    ['poisson27:40', 2],
    ['elasticity3d:16', 2],
  ])('of %s uses %i threads, and reads only finished rows', async (spec, threads) => {
    const A = await readMatrix(spec)
    const { lanes, band, [direction]: tasks } = await scheduleOf(A, threads)
    expect(lanes).toBe(threads)

    const width = 3 + lanes
    const taskOf = new Int32Array(A.rows).fill(-1)
    let covered = 0
    for (let task = 0; width * task < tasks.length; task++) {
      const [begin, end, lane] = tasks.subarray(width * task)
      expect(lane).toBe(task % lanes)
      taskOf.fill(task, begin, end)
      covered += end - begin
    }
    expect([covered, taskOf.includes(-1)]).toEqual([A.rows, false])

    const racing = taskOf.findIndex((task, row) =>
      A.colIdx.subarray(A.rowPtr[row], A.rowPtr[row + 1]).some((column) => {
        const [other, needed] = [taskOf[column], direction === 'forward' ? column < row : column > row]
        const finished = Math.floor(other / lanes) < tasks[width * task + 3 + (other % lanes)]
        return Math.abs(column - row) > band || (needed && other !== task && !finished)
      }),
    )
    expect(racing).toBe(-1)
  })
})

it.each([
  ['poisson3d:48', 1],
  ['poisson3d:10', 2],
  ['poisson2d:200', 2],
])('sweeps %s with %i threads in one lane', async (spec, threads) => {
  const A = await readMatrix(spec)
  const { lanes, cuts } = await scheduleOf(A, threads)
  expect([lanes, cuts[0], cuts.at(-1)]).toEqual([1, 0, A.rows])
})

it('takes fewer lanes than threads where the planes are small', async () => {
  const { lanes } = await scheduleOf(await readMatrix('poisson3d:40'), 16)
  expect([lanes > 2, lanes < 8]).toEqual([true, true])
})

it('cuts a mesh of blocks along its planes, although a line would feed two lanes', async () => {
  const A = await readMatrix('poisson27:30')
  const { lanes, cuts } = await scheduleSweeps({ ...A, size: 3 }, 2, new Pacer())
  expect([lanes, cuts[4], cuts.length]).toEqual([2, 30 * 30, 4 * 30 + 1])
})
