import { type BigIntStats, fstatSync } from 'node:fs'
import { readlink, realpath, stat } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join } from 'node:path'

/** What an output path stands for. Only a `file` may be replaced by renaming. */
export type Target =
  | { readonly type: 'standard'; readonly stream: NodeJS.WriteStream }
  | { readonly type: 'device' | 'directory'; readonly path: string }
  | { readonly type: 'file'; readonly path: string; readonly existing?: BigIntStats }

/** An open descriptor may lead to a regular file, but whoever opened it expects the data there and not in a new one. */
const DESCRIPTOR = /^\/(?:dev|proc\/self)\/fd\/\d+$/
const STDOUT = /^(?:-|\/dev\/stdout|\/(?:dev|proc\/self)\/fd\/1)$/
const STDERR = /^\/(?:dev\/stderr|(?:dev|proc\/self)\/fd\/2)$/

/** A `file` comes with every link resolved. Throws the system's error if its folder cannot be reached. */
export async function targetOf(path: string): Promise<Target> {
  if (STDOUT.test(path)) return { type: 'standard', stream: process.stdout }
  if (STDERR.test(path)) return { type: 'standard', stream: process.stderr }
  const existing = await stat(path, { bigint: true }).catch(unlessAbsent)
  if (existing?.isDirectory() || path.endsWith('/')) return { type: 'directory', path }
  if (existing && (!existing.isFile() || DESCRIPTOR.test(path))) return { type: 'device', path }
  if (existing) return { type: 'file', path: await realpath(path), existing }

  const folder = await realpath(dirname(path))
  const danglingLink = await readlink(path).catch(unlessAbsent)
  if (danglingLink) return targetOf(isAbsolute(danglingLink) ? danglingLink : `${folder}/${danglingLink}`)
  return { type: 'file', path: join(folder, basename(path)) }
}

/** Whether the path is a name for standard output, or leads to the file or pipe that it is redirected to. */
export async function isStandardOutput(path: string): Promise<boolean> {
  if (STDOUT.test(path)) return true
  const stats = await stat(path, { bigint: true }).catch(() => undefined)
  // A terminal or /dev/null takes any number of writers.
  return !!stats && !stats.isCharacterDevice() && isSameFile(stats, fstatSync(1, { bigint: true }))
}

/** Whether the input of this name, or `-`, is that file. One that is no file, such as a generated problem, is not. */
export async function isInput(name: string, file: BigIntStats): Promise<boolean> {
  const stats = name === '-' ? fstatSync(0, { bigint: true }) : await stat(name, { bigint: true }).catch(() => {})
  return !!stats && isSameFile(stats, file)
}

function isSameFile(a: BigIntStats, b: BigIntStats): boolean {
  return a.dev === b.dev && a.ino === b.ino
}

function unlessAbsent(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error
}
