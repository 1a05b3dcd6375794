import { afterEach, beforeEach, expect, it, vi } from 'vitest'
import { Pacer } from '../../src/runtime/pacer.js'

beforeEach(() => vi.useFakeTimers({ toFake: ['performance'] }))
afterEach(() => vi.useRealTimers())

it.each([0, 1, 64, 65, 300_000])('covers %i items once each, in order', async (count) => {
  let next = 0
  await new Pacer().inSlices(count, (begin, end) => {
    expect(begin).toBe(next)
    next = end
  })
  expect(next).toBe(count)
})

it('grows its slices while they are quick, shrinks them when they are slow, and ends on false', async () => {
  const sizes = []
  await new Pacer().inSlices(1e9, (begin, end) => {
    if (sizes.push(end - begin) > 2) vi.advanceTimersByTime(20)
    return sizes.length < 5
  })
  expect(sizes).toEqual([64, 128, 256, 128, 64])
})

it('lets the event loop deliver an abort every 50 ms, and no more often', async () => {
  const controller = new AbortController()
  setImmediate(() => controller.abort())
  let slices = 0
  const work = new Pacer(controller.signal).inSlices(1000, () => {
    slices++
    vi.advanceTimersByTime(10)
  })
  await expect(work).rejects.toMatchObject({ code: 'interrupted' })
  expect(slices).toBe(5)
})

it('halts at its deadline, and puts an abort before that', () => {
  const controller = new AbortController()
  const pacer = new Pacer(controller.signal, performance.now() + 100)
  vi.advanceTimersByTime(99)
  expect(pacer.halt).toBeUndefined()
  vi.advanceTimersByTime(1)
  expect(pacer.halt).toBe('time-limit')
  controller.abort()
  expect(pacer.halt).toBe('interrupted')
})
