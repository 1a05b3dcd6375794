// The only way that text gets into a page, so that none can turn into markup.
import { plain } from '../text.js'

export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | undefined | readonly Content[]

function render(content: Content): string {
  if (content instanceof Markup) return content.source
  if (content === false || content === undefined) return ''
  if (typeof content === 'object') return content.map(render).join('')
  return plain(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
}

/** A template whose values are escaped, unless they are themselves made by it. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, index) => part.replace(/\n\s+/g, '\n') + render(values[index])).join(''))
}

/** A share from 0 to 1 as a length. */
export function percent(share: number): string {
  return `${Number((100 * share).toFixed(2))}%`
}
