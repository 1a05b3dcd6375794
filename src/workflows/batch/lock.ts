// Locks that need only what every file system has, and that a killed process does not leave in the way.
//
// A process makes a file of its own and then looks for rivals, so of two that come at once at least one sees the other.
// Whether a rival lives is asked of the kernel if it is on this machine, and otherwise read from its file's heartbeat.
import { existsSync, readFileSync, readlinkSync } from 'node:fs'
import { mkdir, open, readdir, rm, writeFile } from 'node:fs/promises'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { KrylovError } from '../../runtime/errors.js'
import { onceFree } from '../../runtime/in-use.js'
import { Pacer } from '../../runtime/pacer.js'
import { orNothing } from './or-nothing.js'

const BEAT_MS = 1000
const SILENCE_MS = 30_000

/** Containers may share a host name, but not their process ids. */
const HOST = encodeURIComponent(hostname())
const NAMESPACE = orNothing(() => readlinkSync('/proc/self/ns/pid').replace(/\D/g, '')) ?? ''

export interface Holder {
  /** What it holds. */
  readonly subject: string
  readonly host: string
  readonly pid: number
}

export interface LockRequest {
  readonly subject: string
  excludes(subject: string): boolean
  /** Called for a rival that is known to be alive. Unless it throws, the wait goes on. */
  onRival?(holder: Holder): void
  readonly signal?: AbortSignal
}

export class Lock {
  private readonly heartbeat: NodeJS.Timeout

  private constructor(private readonly path: string) {
    // A write is stamped by the file server's clock, so the clocks of the machines need not agree.
    const beat = (): Promise<void> => writeFile(path, '.', { flag: 'r+' }).catch(() => {})
    this.heartbeat = setInterval(beat, BEAT_MS).unref()
  }

  static async take(folder: string, { subject, excludes, onRival, signal }: LockRequest): Promise<Lock> {
    await mkdir(folder, { recursive: true })
    const firstBeats = new Map<string, number>()
    for (let round = 0; ; round++) {
      const own = [subject, HOST, NAMESPACE, process.pid, birthOf(process.pid), crypto.randomUUID()].join('@')
      await writeFile(join(folder, own), '.', { flag: 'wx' })
      const now = (await lastBeat(join(folder, own))) ?? Date.now()
      const rivals: [string, number, boolean][] = []
      for (const name of await readdir(folder)) {
        const [held, host, namespace, pid, birth] = name.split('@')
        const beat = name !== own && excludes(held) ? await lastBeat(join(folder, name)) : undefined
        if (beat === undefined) continue
        const here = host === HOST && namespace === NAMESPACE
        if (here ? birthOf(Number(pid)) === birth : now - beat < SILENCE_MS) rivals.push([name, beat, here])
        else await remove(join(folder, name))
      }
      if (rivals.length === 0) return new Lock(join(folder, own))

      await remove(join(folder, own))
      for (const [name, beat, here] of rivals) {
        const [held, host, , pid] = name.split('@')
        // One that is only trying, as this one is, has another name by the next round.
        const first = firstBeats.get(name)
        if (first === undefined) firstBeats.set(name, beat)
        else if (here || beat > first) onRival?.({ subject: held, host, pid: Number(pid) })
      }
      await sleep(20 + Math.random() * Math.min(1000, 100 * 2 ** round))
      await new Pacer(signal).checkpoint()
    }
  }

  /** A process that was suspended for long may have been taken for dead, and must then write no more. */
  confirm(): void {
    if (existsSync(this.path)) return
    throw new KrylovError(
      'write-failed',
      'This run has lost its lock on the --out folder: that was removed, or another run took over.',
    )
  }

  release(): Promise<void> {
    clearInterval(this.heartbeat)
    return remove(this.path)
  }
}

function remove(path: string): Promise<void> {
  return onceFree(() => rm(path, { force: true }))
}

/** What tells a running process from any other that had its id, or undefined if none is running. */
function birthOf(pid: number): string | undefined {
  try {
    process.kill(pid, 0)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPERM') return undefined
  }
  const status = orNothing(() => readFileSync(`/proc/${pid}/stat`, 'latin1'))
  if (!status) return ''
  const [state, ...fields] = status.slice(status.lastIndexOf(')') + 2).split(' ')
  return state === 'Z' ? undefined : fields[18]
}

/** Opening a file makes NFS ask the server, where `stat` alone may answer from a cache. */
async function lastBeat(path: string): Promise<number | undefined> {
  const file = await onceFree(() => open(path)).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT' && error.code !== 'ESTALE') throw error
  })
  if (!file) return undefined
  const stats = await file.stat().catch(() => undefined)
  await file.close()
  return stats?.mtimeMs
}
