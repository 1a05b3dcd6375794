import { newRecord, newRecords, Records } from '../../../../runtime/kernels/arrays'

/** A node of a circular, doubly linked list. */
@unmanaged
export class Link {
  next: Link
  previous: Link

  unlink(): void {
    const next = this.next
    const previous = this.previous
    next.previous = previous
    previous.next = next
  }
}

/** A priority queue with small whole keys. Of those with the least key, the last to come is the first to go. */
@unmanaged
export class Buckets {
  private heads: Records<Link>
  private count: i32
  private least: i32

  static create(count: i32): Buckets {
    const buckets = newRecord<Buckets>()
    buckets.heads = newRecords<Link>(count)
    buckets.count = count
    buckets.clear()
    return buckets
  }

  clear(): void {
    const heads = this.heads
    for (let key = 0, count = this.count; key < count; key++) heads[key].next = heads[key]
    this.least = this.count
  }

  add(link: Link, key: i32): void {
    const head = this.heads[key]
    const next = head.next
    link.next = next
    link.previous = head
    next.previous = link
    head.next = link
    this.least = min(this.least, key)
  }

  takeLeast(): Link | null {
    for (let key = this.least; key < this.count; key++) {
      const link = this.heads[key].next
      if (link === this.heads[key]) continue
      this.least = key
      link.unlink()
      return link
    }
    return null
  }
}
