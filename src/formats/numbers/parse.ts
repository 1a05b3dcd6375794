import { errorAt, type Place, quote } from '../messages.js'

export type DecimalMark = '.' | ','

/** Enough for a number as programs print it, with the blanks around it. */
export const BYTES_PER_VALUE = 64

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i

/** Fortran writes D or Q for E, and drops the letter to make room for a third digit. */
const FORTRAN_EXPONENT = /[dq](?=[+-]?\d+$)|(?=[+-]\d{3}$)(?<=\.\d*)/i

const TYPESET_MINUS = '\u2212'

const NOT_FINITE = /^[+-]?(?:nan(?:\(\w*\))?|inf(?:inity)?|1\.#(?:inf|ind|qnan)\d*)$/i

/** The correctly rounded value of a token, which may be infinite or NaN, or undefined if it is no number at all. */
export function numberIn(token: string): number | undefined {
  if (DECIMAL.test(token)) return Number(token)
  const respelled = token.replaceAll(TYPESET_MINUS, '-').replace(FORTRAN_EXPONENT, 'e')
  if (DECIMAL.test(respelled)) return Number(respelled)
  return NOT_FINITE.test(token) ? Number.NaN : undefined
}

export function parseNumber(token: string, place: Place, decimalMark: DecimalMark = '.'): number {
  if (decimalMark === ',' && token.includes('.')) {
    throw errorAt(place, `${quote(token)} has a point, but this file's numbers have decimal commas.`)
  }
  const value = numberIn(decimalMark === ',' ? token.replace(',', '.') : token)
  if (value === undefined) {
    const hint = /\d,\d/.test(token) ? ' Write it with a decimal point and no commas.' : ''
    throw errorAt(place, `${quote(token)} is not a number.${hint}`)
  }
  if (Number.isFinite(value)) return value
  const cause = Number.isNaN(value) ? 'is not a finite number' : 'is too large for double precision'
  throw errorAt(place, `${quote(token)} ${cause}.`, 'non-finite-input')
}
