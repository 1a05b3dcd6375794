/** A binary heap of integers that gives back the one with the least key first. It may hold an item more than once. */
export class MinHeap {
  size = 0
  private readonly keys: Float64Array
  private readonly items: Int32Array

  constructor(capacity: number) {
    this.keys = new Float64Array(capacity)
    this.items = new Int32Array(capacity)
  }

  get leastKey(): number {
    return this.keys[0]
  }

  push(key: number, item: number): void {
    const { keys, items } = this
    let at = this.size++
    for (let parent = (at - 1) >> 1; at > 0 && keys[parent] > key; at = parent, parent = (at - 1) >> 1) {
      keys[at] = keys[parent]
      items[at] = items[parent]
    }
    keys[at] = key
    items[at] = item
  }

  pop(): number {
    const { keys, items } = this
    const least = items[0]
    const last = --this.size
    let at = 0
    for (let child = 1; child < last; at = child, child = 2 * at + 1) {
      if (child + 1 < last && keys[child + 1] < keys[child]) child++
      if (keys[child] >= keys[last]) break
      keys[at] = keys[child]
      items[at] = items[child]
    }
    keys[at] = keys[last]
    items[at] = items[last]
    return least
  }
}
