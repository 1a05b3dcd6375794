import { getSystemErrorMap } from 'node:util'
import { type ErrorCode, KrylovError } from '../runtime/errors.js'

const LONGEST_QUOTE = 40

/** A file, and the line in it where the trouble has one. */
export interface Place {
  readonly name: string
  readonly line?: number
}

export function inputPlace(path: string): Place {
  return { name: path === '-' ? 'standard input' : printable(path) }
}

export function placeName({ name, line }: Place): string {
  return line ? `${name}, line ${line}` : name
}

export function errorAt(place: Place, cause: string, code: ErrorCode = 'malformed-file'): KrylovError {
  return new KrylovError(code, `${placeName(place)}: ${cause}`)
}

/** Spells out the characters that are invisible or would steer a terminal. */
export function printable(text: string): string {
  return text.replace(/\p{C}|[^\S ]/gu, (character) =>
    character === '\t' ? '\\t' : `\\u{${character.codePointAt(0)?.toString(16)}}`,
  )
}

/** Text from a file, made fit for a message. */
export function quote(text: string): string {
  return `"${printable(text.slice(0, LONGEST_QUOTE))}${text.length > LONGEST_QUOTE ? '…' : ''}"`
}

export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${count} ${count === 1 ? singular : plural}`
}

/** What the system said about a failed call, such as "permission denied". Any other error is thrown on. */
export function systemReason(error: unknown): string {
  const { syscall, errno = 0, message } = error as NodeJS.ErrnoException
  if (!syscall) throw error
  return getSystemErrorMap().get(errno)?.[1] ?? printable(message)
}
