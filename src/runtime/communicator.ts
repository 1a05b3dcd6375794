import { KrylovError } from './errors.js'
import type { Pacer } from './pacer.js'

/** Bytes on their way to or from another rank. */
export interface Message {
  readonly rank: number
  readonly data: ArrayBufferView
}

/**
 * The processes that solve one system together. Every rank must make the same calls in the same order, so whatever
 * decides to stop, retry or fail comes out of one of these calls. They throw once another rank has failed.
 */
export interface Communicator {
  readonly rank: number
  readonly size: number
  /** Adds up `values` over the ranks, in place. */
  sum(values: Float64Array): Float64Array
  /** The same for the largest, where NaN is the largest of all. */
  max(values: Float64Array): Float64Array
  /** Every rank's plain data, by rank. */
  gather<Value>(value: Value): Value[]
  /** All-to-all: takes a number for each rank, and gives the one that each has for this rank. */
  swap(numbers: Float64Array): Float64Array
  /** Starts these messages, which involve only the ranks that they name. The result waits until all are through. */
  transfer(sends: readonly Message[], receives: readonly Message[]): () => void
  /** The first `count` ranks on their own, or undefined at the others. */
  leading(count: number): Communicator | undefined
  /** A pacer that halts at all ranks after the same call, once `own` has halted at any. Its checkpoints never throw. */
  pace(own: Pacer): Pacer
  /** Whether that pacer has halted. */
  readonly halted: boolean
}

/** The one rank of a run without MPI. */
export const ALONE: Communicator = {
  rank: 0,
  size: 1,
  sum: (values) => values,
  max: (values) => values,
  gather: (value) => [value],
  swap: (numbers) => numbers,
  transfer: () => () => {},
  leading: () => ALONE,
  pace: (own) => own,
  halted: false,
}

export function total(communicator: Communicator, value: number): number {
  return communicator.sum(Float64Array.of(value))[0]
}

export function largest(communicator: Communicator, value: number): number {
  return communicator.max(Float64Array.of(value))[0]
}

export function anywhere(communicator: Communicator, holds: boolean): boolean {
  return total(communicator, Number(holds)) > 0
}

/** The value of the first rank that has one. */
export function firstOf<Value>(communicator: Communicator, value: Value | undefined): Value | undefined {
  return communicator.gather(value).find((each) => each !== undefined)
}

/**
 * Runs work that may fail at any rank at any time. All then throw the error of the first such rank. The work may reach
 * the others only through the communicator that it is given, in calls that all ranks make, transfers included.
 */
export async function apart<Result>(
  communicator: Communicator,
  work: (ranks: Communicator) => Promise<Result>,
): Promise<Result> {
  if (communicator.size === 1) return work(communicator)
  let working = true
  // Before each call, and at the end, the ranks meet. One that has failed comes to the next meeting, and says so.
  const meet = (own?: KrylovError): void => {
    if (!working || !anywhere(communicator, own !== undefined)) return
    working = false
    const { code, message } = firstOf(communicator, own && { code: own.code, message: own.message }) as KrylovError
    throw new KrylovError(code, message)
  }
  const met = (): Communicator => {
    meet()
    return communicator
  }
  const result = await work({
    rank: communicator.rank,
    size: communicator.size,
    sum: (values) => met().sum(values),
    max: (values) => met().max(values),
    gather: (value) => met().gather(value),
    swap: (numbers) => met().swap(numbers),
    transfer: (sends, receives) => met().transfer(sends, receives),
    leading: (count) => met().leading(count),
    pace: (own) => communicator.pace(own),
    get halted() {
      return communicator.halted
    },
  }).catch((error: unknown) => {
    if (error instanceof KrylovError) meet(error)
    throw error
  })
  meet()
  working = false
  return result
}
