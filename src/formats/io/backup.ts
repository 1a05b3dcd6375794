import { constants } from 'node:fs'
import { copyFile, link, lstat, realpath } from 'node:fs/promises'
import { errorAt, printable, systemReason } from '../messages.js'

const ENDING = /\.\w+(?:\.gz)?$/i

/**
 * Gives a file a second name beside it, which outlasts its replacement: x.1.npy, or the first such that is neither
 * there nor `reserved`. Through a symbolic link, that is beside the file that the link leads to.
 */
export async function keepCopy(path: string, reserved: (name: string) => boolean): Promise<string> {
  try {
    const original = (await lstat(path)).isSymbolicLink() ? await realpath(path) : path
    const [ending = ''] = ENDING.exec(path) ?? []
    const stem = original.endsWith(ending) ? original.slice(0, original.length - ending.length) : original
    for (let number = 1; ; number++) {
      const name = `${stem}.${number}${ending}`
      if (!reserved(name) && (await copyUnlessTaken(original, name))) return name
    }
  } catch (error) {
    const cause = `the older file could not be kept, and so was not replaced: ${systemReason(error)}.`
    throw errorAt({ name: printable(path) }, cause, 'write-failed')
  }
}

/** A hard link costs no room, but not every file system has them. */
async function copyUnlessTaken(original: string, name: string): Promise<boolean> {
  try {
    await link(original, name).catch(() => copyFile(original, name, constants.COPYFILE_EXCL))
    return true
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false
    throw error
  }
}
