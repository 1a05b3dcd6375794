import type { BigIntStats } from 'node:fs'
import { readlink, realpath, stat } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join } from 'node:path'

/** What an output path stands for. Only a `file` may be replaced by renaming. */
export type Target =
  | { readonly type: 'standard'; readonly stream: NodeJS.WriteStream }
  | { readonly type: 'device' | 'directory'; readonly path: string }
  | { readonly type: 'file'; readonly path: string; readonly existing?: BigIntStats }

/** An open descriptor may lead to a regular file, but whoever opened it expects the data there and not in a new one. */
const DESCRIPTOR = /^\/(?:dev|proc\/self)\/fd\/\d+$/

/** A `file` comes with every link resolved. Throws the system's error if its folder cannot be reached. */
export async function targetOf(path: string): Promise<Target> {
  if (path === '-' || path === '/dev/stdout') return { type: 'standard', stream: process.stdout }
  if (path === '/dev/stderr') return { type: 'standard', stream: process.stderr }
  const existing = await stat(path, { bigint: true }).catch(unlessAbsent)
  if (existing?.isDirectory() || path.endsWith('/')) return { type: 'directory', path }
  if (existing && (!existing.isFile() || DESCRIPTOR.test(path))) return { type: 'device', path }
  if (existing) return { type: 'file', path: await realpath(path), existing }

  const folder = await realpath(dirname(path))
  const danglingLink = await readlink(path).catch(unlessAbsent)
  if (danglingLink) return targetOf(isAbsolute(danglingLink) ? danglingLink : `${folder}/${danglingLink}`)
  return { type: 'file', path: join(folder, basename(path)) }
}

function unlessAbsent(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error
}
