import { setTimeout } from 'node:timers/promises'
import asc from 'assemblyscript/asc'
import { expect, it, onTestFinished } from 'vitest'
import { Pool } from '../../src/runtime/pool.js'

const SOURCE = `
export function add(part: i32, begin: i32, end: i32, amount: i32): void {
  for (let i = begin; i < end; i++) store<i32>(4 * i, load<i32>(4 * i) + amount + part)
}

// No part goes on until all have begun, which takes a thread for each.
export function meet(part: i32, begin: i32, end: i32, parts: i32, trapping: i32): void {
  atomic.add<i32>(0, 1)
  for (let waits = 0; atomic.load<i32>(0) < parts && waits < 30000; waits++) atomic.wait<i32>(64, 0, 1000000)
  if (part == trapping) unreachable()
  store<i32>(4 + 4 * part, atomic.load<i32>(0))
}`

const { binary } = await asc.compileString(SOURCE, {
  runtime: 'stub',
  enable: ['threads'],
  importMemory: true,
  sharedMemory: true,
  maximumMemory: 200,
})

function poolOf(threads) {
  const memory = new WebAssembly.Memory({ initial: 1, maximum: 200, shared: true })
  const pool = new Pool({ test: () => new WebAssembly.Module(binary) }, memory, threads)
  onTestFinished(() => pool.close())
  const run = (name, bounds, ...args) => pool.run(pool.find(`test.${name}`), bounds, args)
  return { pool, run, cells: new Int32Array(memory.buffer, 0, 6) }
}

it.each([1, 2, 3])('runs each part once, with %i of 3 threads started', async (started) => {
  const { pool, run, cells } = poolOf(3)
  await pool.startWorkers(started)
  for (let call = 0; call < 2000; call++) run('add', [0, 1, 3, 5], 1)
  expect([...cells]).toEqual([2000, 4000, 4000, 6000, 6000, 0])
})

it('runs the parts at the same time', async () => {
  const { pool, run, cells } = poolOf(3)
  await pool.startWorkers(3)
  run('meet', [0, 1, 2, 3], 3, -1)
  expect([...cells]).toEqual([3, 3, 3, 3, 0, 0])
})

it("throws for a worker's trap, and goes on working", async () => {
  const { pool, run, cells } = poolOf(2)
  await pool.startWorkers(2)
  expect(() => run('meet', [0, 1, 2], 2, 1)).toThrow('trapped')
  run('add', [4, 5, 6], 7)
  expect([...cells.subarray(4)]).toEqual([7, 8])
})

it('ends the other parts before it throws for a trap in the first', () => {
  const { run, cells } = poolOf(3)
  expect(() => run('meet', [0, 1, 2, 3], 1, 0)).toThrow('unreachable')
  expect([...cells]).toEqual([3, 0, 2, 3, 0, 0])
})

it('keeps its worker, and every value, when that maps pages which the memory has just grown by', async () => {
  const memory = new WebAssembly.Memory({ initial: 1, maximum: 200, shared: true })
  const pool = new Pool({ test: () => new WebAssembly.Module(binary) }, memory, 2)
  onTestFinished(() => pool.close())
  await pool.startWorkers(2)
  memory.grow(199)
  pool.mapAhead(200)
  const words = new Int32Array(memory.buffer).fill(7, 1024)
  await setTimeout(100)
  pool.run(pool.find('test.meet'), [0, 0, 0], [2, -1])
  expect([...words.subarray(1, 3)]).toEqual([2, 2])
  expect(words.subarray(1024).every((word) => word === 7)).toBe(true)
})
