// The factorization that a thread is working on, and its own memory. Each thread has its own copy of these variables.
import { LANE_BYTES, Slot, STRIP, TILE } from './layout'

const HERMITIAN = 0
const GENERAL = 2
const STRIP_BYTES: usize = 16 * STRIP

let plan: usize = 0
export let hermitian = false
export let sides = 1
/** The lane's cursor. */
export let lane: usize = 0
let stack: f64 = 0

/** Room for a tile that is written, one that is read, a packed block, and the pivots' own work. */
export let targetRoom: usize = 0
export let sourceRoom: usize = 0
export let packedRoom: usize = 0
export let blockRoom: usize = 0
export let smallRoom: usize = 0
/** The rest of the lane's memory, whose size depends on the matrix. See `addLanes` in ../plan.ts. */
export let ownRoom: usize = 0

export function open(address: usize, part: i32): void {
  plan = address
  hermitian = number(Slot.Form) === HERMITIAN
  sides = number(Slot.Form) === GENERAL ? 2 : 1
  lane = array(Slot.Lanes) + array(Slot.LaneBytes) * part
  stack = number(Slot.Updates) + part * number(Slot.StackBytes)
  targetRoom = lane + 64
  sourceRoom = targetRoom + STRIP_BYTES * TILE
  packedRoom = sourceRoom + STRIP_BYTES * (TILE + 16)
  blockRoom = packedRoom + STRIP_BYTES * 2 * STRIP
  smallRoom = blockRoom + STRIP_BYTES * 4 * STRIP
  ownRoom = lane + LANE_BYTES
}

export function number(slot: Slot): f64 {
  return load<f64>(plan + 8 * slot)
}

export function setNumber(slot: Slot, to: f64): void {
  store<f64>(plan + 8 * slot, to)
}

export function array(slot: Slot): usize {
  return <usize>number(slot)
}

export function int(address: usize, at: i32): i32 {
  return load<i32>(address + 4 * at)
}

export function setInt(address: usize, at: i32, to: i32): void {
  store<i32>(address + 4 * at, to)
}

export function double(address: usize, at: i32): f64 {
  return load<f64>(address + 8 * at)
}

export function updateOf(front: i32): f64 {
  const offset = double(array(Slot.UpdateAt), front)
  return offset < 0 ? stack - 1 - offset : number(Slot.Updates) + offset
}
