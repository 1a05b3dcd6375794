// Numbers and names as people read them in a terminal.

const WIDEST = 100

/** Text from a file or a command line, with no control character left to move the cursor or recolour the screen. */
export function plain(text: string): string {
  return text.replace(/(?!\n)\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`)
}

/** The same for a name, which gets no line break either, and nothing that turns the text around it backwards. */
export function oneLine(text: string): string {
  return plain(text).replace(/[\n\p{Bidi_Control}]/gu, (control) => `\\u{${control.charCodeAt(0).toString(16)}}`)
}

/** Not `toLocaleString`, which takes longer to load than a small solve takes to run. */
export function grouped(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',')
}

export function count(value: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(value)} ${value === 1 ? noun : plural}`
}

export function scientific(value: number): string {
  return value === 0 || !Number.isFinite(value) ? String(value) : value.toExponential(1)
}

export function duration(seconds: number): string {
  return seconds < 0.9995 ? `${Math.round(1000 * seconds)} ms` : `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`
}

/** Three digits however short it is, for times that are compared. */
export function fineDuration(seconds: number): string {
  if (seconds >= 0.9995) return duration(seconds)
  return seconds < 0.0009995 ? `${threeDigits(1e6 * seconds)} µs` : `${threeDigits(1e3 * seconds)} ms`
}

export function threeDigits(value: number): string {
  return value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0)
}

/** The columns to lay a table or a chart out in. */
export function widthOf(stream: NodeJS.WriteStream): number {
  return Math.min(stream.columns || 80, WIDEST)
}

/** Breaks lines at spaces to fit a terminal, indenting all but the first. A pipe gets them whole, for `grep`. */
export function wrap(text: string, indent: number, stream: NodeJS.WriteStream): string {
  if (!stream.isTTY) return text
  const width = Math.max(20, widthOf(stream) - indent)
  const line = new RegExp(`(?=.{${width + 1}})(.{1,${width}}|\\S+) +`, 'g')
  return text.replace(line, `$1\n${' '.repeat(indent)}`)
}
