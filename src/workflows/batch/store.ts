import { appendFileSync, closeSync, fdatasyncSync, openSync } from 'node:fs'
import { join } from 'node:path'
import { errorAt, printable, systemReason } from '../../formats/messages.js'
import type { ErrorCode } from '../../runtime/errors.js'
import { withScope } from '../../runtime/scope.js'
import { areSiblings, journalOf, LOCKS, type Shard, shardName, shardNamed } from './folder.js'
import type { Job } from './jobs.js'
import { Ledger } from './ledger.js'
import { type Holder, Lock } from './lock.js'
import { type Result, settles } from './result.js'

/** The lock that shards take in turn to rewrite results.jsonl. */
const REWRITING = 'rewriting'

/** An output folder, while one run holds it or its shard of it. */
export class Store {
  private journal: number | undefined

  private constructor(
    private readonly out: string,
    private readonly jobs: readonly Job[],
    private readonly shard: Shard,
    private readonly lock: Lock,
  ) {}

  /** `jobs` are those of all the shards. */
  static async open(out: string, jobs: readonly Job[], shard: Shard, signal?: AbortSignal): Promise<Store> {
    const excludes = (subject: string): boolean => {
      const rival = shardNamed(subject)
      return rival !== undefined && !areSiblings(rival, shard)
    }
    const onRival = ({ subject, host, pid }: Holder): never => {
      const { index, count } = shardNamed(subject) as Shard
      const rival = count > 1 ? `shard ${index}/${count} of a batch` : 'another batch'
      const cause = `${rival} is running in this folder (process ${pid} on ${printable(host)}). Wait for it, or give another --out.`
      throw errorAt({ name: printable(out) }, cause, 'bad-output')
    }
    const request = { subject: shardName(shard), excludes, onRival, signal }
    const lock = await Lock.take(join(out, LOCKS), request).catch((error) => rethrow(error, out, 'bad-output'))
    return new Store(out, jobs, shard, lock)
  }

  /** Readies the folder for this shard's jobs, and says which of them are still to do. */
  begin(own: readonly Job[], resume: boolean): Promise<{ pending: Job[]; setAside: number }> {
    const { out } = this
    return this.inTurn(async (ledger) => {
      if (!resume && (ledger.strays.length > 0 || own.some((job) => ledger.found.has(job)))) {
        const cause = 'this folder holds earlier results. Give --resume to keep them and do the rest, or another --out.'
        throw errorAt({ name: printable(out) }, cause, 'bad-output')
      }
      const pending: Job[] = []
      for (const job of own) {
        const [result] = ledger.results([job])
        if (!result || !(await settles(result, job))) pending.push(job)
      }
      const setAside = await ledger.setAside(pending)
      await ledger.write()
      return { pending, setAside }
    })
  }

  /** The result is on the disk when this returns. */
  record(result: Result): void {
    const path = join(this.out, journalOf(this.shard))
    this.lock.confirm()
    try {
      this.journal ??= openSync(path, 'a')
      appendFileSync(this.journal, `${JSON.stringify(result)}\n`)
      fdatasyncSync(this.journal)
    } catch (error) {
      rethrow(error, path, 'write-failed')
    }
  }

  /** Leaves results.jsonl and results.csv in the order of the jobs, and lends `review` what they hold. */
  finish<Review>(review: (ledger: Ledger) => Review): Promise<Review> {
    this.closeJournal()
    return this.inTurn(async (ledger) => {
      await ledger.write()
      return review(ledger)
    })
  }

  close(): Promise<void> {
    this.closeJournal()
    return this.lock.release()
  }

  private closeJournal(): void {
    if (this.journal !== undefined) closeSync(this.journal)
    this.journal = undefined
  }

  private async inTurn<Value>(work: (ledger: Ledger) => Promise<Value>): Promise<Value> {
    const { out, jobs, shard, lock } = this
    try {
      lock.confirm()
      const turn = await Lock.take(join(out, LOCKS), { subject: REWRITING, excludes: (held) => held === REWRITING })
      // The files are closed before the next shard has its turn to replace them.
      return await withScope(async (scope) => {
        const ledger = await Ledger.read(scope, out, jobs, shard)
        ledger.checkTable()
        turn.confirm()
        return work(ledger)
      }).finally(() => turn.release())
    } catch (error) {
      rethrow(error, out, 'write-failed')
    }
  }
}

/** Only the system's own errors are reworded. */
function rethrow(error: unknown, path: string, code: ErrorCode): never {
  throw errorAt({ name: printable(path) }, `cannot be written: ${systemReason(error)}.`, code)
}
