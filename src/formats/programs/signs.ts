// How the first bytes of a file show the layouts that begin with bare numbers.
import { existsSync } from 'node:fs'
import type { Request } from '../format.js'

export const HEAD_BYTES = 1024

/** The name of one rank's file, in three pieces: `A.`, `00000`, and perhaps `.gz`. */
export const PART_NAME = /^(.*\.)(\d{1,7})(\.gz)?$/is

/** What krylov writes above vectors that might pass for indices and values. */
const LABEL = /^# (?:re im|x1 x2)\s/

const isWhole = (word: string): boolean => /^-?\d+$/.test(word)

/** The words of the lines that are whole, and neither blank nor comments. */
function wordsByLine(head: string): string[][] {
  const whole = head.length < HEAD_BYTES ? head : head.replace(/\S*$/, '')
  const lines = whole.replace(/^\xef\xbb\xbf/, '').match(/^[ \t]*[^\s#%].*/gm) ?? []
  return lines.map((line) => line.trim().split(/\s+/))
}

/** A range of rows above `index value` lines that count from its start, or two ranges above triplets. */
export function isHypreIJ(head: string, { wants }: Pick<Request, 'wants'>, path: string): boolean {
  const [ranges = [], ...below] = wordsByLine(head)
  if ((ranges.length !== 2 && ranges.length !== 4) || !ranges.every(isWhole)) return false
  const [first, last] = ranges.map(Number)
  // A rank may have no rows.
  if (last === first - 1 && below.length === 0) return PART_NAME.test(path)
  if (below.length === 0) return ranges.length === 4 && wants !== 'vectors' && /\.\d{5}(?:\.gz)?$/.test(path)
  const isEntry = (words: string[], indices: number) =>
    words.slice(0, indices).every(isWhole) && (words.length === indices + 1 || words[indices + 1] === ',')
  if (ranges.length === 4) return wants !== 'vectors' && last >= first && isEntry(below[0], 2)
  if (first < 0 || LABEL.test(head)) return false
  const counts = below.slice(0, Math.min(3, last - first + 1)).every(([index], at) => index === String(first + at))
  const isLongEnough = below.length >= 3 && last >= first + 2
  return last >= first && counts && isEntry(below[0], 1) && (isLongEnough || /\.\d{14}e/i.test(below[0][1]))
}

/**
 * A length above no more values than that, all in hypre's 15 digits, or a first rank's length of 0. A plain vector may begin
 * with a whole number and one such value by chance.
 */
export function isHypreParVector(head: string, _: unknown, path: string): boolean {
  const [[length = '', more] = [], ...below] = wordsByLine(head)
  if (!/^\d+$/.test(length) || more !== undefined || below.length > Number(length)) return false
  if (below.length === 0) return length === '0' && PART_NAME.test(path)
  const mayBeCut = (at: number): boolean => at > 0 && at === below.length - 1 && !/[\r\n]$/.test(head)
  const inFull = below.every((words, at) => mayBeCut(at) || /^-?\d\.\d{14}e[+-]\d+(?: , \S+)?$/i.test(words.join(' ')))
  return inFull && (length !== '1' || PART_NAME.test(path))
}

/** A.D.0 and A.O.0 are CSR, but only a block of the matrix if a second rank wrote a file too. */
export function isRankBlock(_head: string, _: unknown, path: string): boolean {
  const [, stem, block, rank] = /^(.*)\.([DO])\.(\d+)(?:\.gz)?$/s.exec(path) ?? []
  if (stem === undefined || !existsSync(`${stem}.INFO.${rank}`)) return false
  return block === 'O' || rank !== '0' || ['INFO.1', 'D.1', 'O.0'].some((end) => existsSync(`${stem}.${end}`))
}

/**
 * The one to three sizes above offsets that rise from 0 or 1: a number a line, or in lines too long for a table's size
 * line to stand above. Offsets that hardly rise are more likely a vector of whole numbers.
 */
export function csrSizes(head: string): number[] | undefined {
  const lines = wordsByLine(head)
  const words = lines.flat()
  const count = words.findIndex((word) => word === '0' || word === '1')
  const top = lines.findIndex(([word]) => word === '0' || word === '1')
  if (count < 1 || count > 3 || lines.slice(0, top).flat().length !== count) return undefined
  const sizes = words.slice(0, count).map(Number)
  const offsets = words.slice(count, count + sizes[0] + 1)
  if (!words.slice(0, count + offsets.length).every((word) => /^\d+$/.test(word))) return undefined
  const width = lines[top].length
  const rises = offsets.every((word, at) => at === 0 || Number(word) >= Number(offsets[at - 1]))
  const span = Number(offsets.at(-1)) - Number(offsets[0])
  const goesOn = head.length === HEAD_BYTES || words.length > count + offsets.length + span
  return (width === 1 || width > 4) && rises && 2 * span >= offsets.length && goesOn ? sizes : undefined
}
