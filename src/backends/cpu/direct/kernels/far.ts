// Access to data that may be far: outside the WebAssembly memory. The host supplies the two copying functions, as the
// imports `far`.
import { FAR } from './layout'

declare function copyIn(far: f64, near: usize, bytes: usize): void
declare function copyOut(near: usize, far: f64, bytes: usize): void

/** The address to work at: the data's own, or `room` if it is far. */
export function near(address: f64, room: usize): usize {
  return address < FAR ? <usize>address : room
}

/** The same, but far data is copied into `room`. */
export function fetch(address: f64, bytes: usize, room: usize): usize {
  if (address < FAR) return <usize>address
  copyIn(address - FAR, room, bytes)
  return room
}

/** Copies `room` back, if the data is far. */
export function putBack(address: f64, bytes: usize, room: usize): void {
  if (address >= FAR) copyOut(room, address - FAR, bytes)
}
