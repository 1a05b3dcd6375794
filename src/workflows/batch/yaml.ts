// A job file as a tree whose nodes know their lines. JSON is read as the YAML that it also is.
import { isAlias, LineCounter, type Node, parseDocument, visit, type YAMLError } from 'yaml'
import { withSource } from '../../formats/io/open.js'
import { errorAt, type Place, printable } from '../../formats/messages.js'
import { formatBytes } from '../../runtime/units.js'

const MOST_BYTES = 16e6
const QUOTE_IT = 'A value that starts with * or has { } in it needs quotes, as in "*.mtx" or "{id}.npy".'

export interface Tree {
  readonly root: Node | null
  placeOf(node: Node | null): Place
  /** The node itself, or the one that it is an alias of. */
  resolve(node: unknown): Node | null
}

export async function readTree(path: string, signal?: AbortSignal): Promise<Tree> {
  const name = printable(path)
  const typed = await readText(path, signal)
  // Text copied from a web page has no-break spaces. YAML forbids tabs as indents, but as a job holds no map, their
  // width cannot change what a valid file means.
  const text = typed
    .replace(/\r\n?/g, '\n')
    .replace(/(?<=^|[\s:,-])\u00a0/g, ' ')
    .replace(/^[ \t-]+/gm, (indent) => indent.replaceAll('\t', '  '))
  const lineCounter = new LineCounter()
  // With the failsafe schema every value stays text, so that 007 and no are names, and the options judge the rest.
  const document = parseDocument(text, { schema: 'failsafe', lineCounter, prettyErrors: false })
  const placeAt = (offset: number): Place => ({ name, line: lineCounter.linePos(offset).line })
  const placeOf = (node: Node | null): Place => placeAt(node?.range?.[0] ?? 0)

  const [error] = document.errors
  if (error) {
    const place = placeAt(Math.min(error.pos[0], text.trimEnd().length))
    throw errorAt(place, explain(error, typed.split(/\r\n?|\n/)[(place.line ?? 1) - 1]))
  }

  const anchors = new Map<string, Node>()
  const targets = new Map<unknown, Node>()
  visit(document, {
    Node(_, node, ancestors) {
      if (node.anchor) anchors.set(node.anchor, node)
      if (!isAlias(node)) return
      const target = anchors.get(node.source)
      if (!target) throw errorAt(placeOf(node), `there is no anchor &${printable(node.source)}. ${QUOTE_IT}`)
      if (ancestors.includes(target)) throw errorAt(placeOf(node), 'this alias is inside its own anchor.')
      targets.set(node, target)
    },
  })
  return { root: document.contents, placeOf, resolve: (node) => targets.get(node) ?? (node as Node | null) }
}

function readText(path: string, signal?: AbortSignal): Promise<string> {
  return withSource(path, { signal }, async (source) => {
    const chunks: Buffer[] = []
    let bytes = 0
    for await (const chunk of source.chunks()) {
      bytes += chunk.length
      if (bytes > MOST_BYTES)
        throw errorAt(source, `a job file may have ${formatBytes(MOST_BYTES)} at most.`, 'too-large')
      chunks.push(chunk)
    }
    try {
      return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks))
    } catch {
      throw errorAt(source, 'this is not UTF-8 text. Save it as UTF-8.')
    }
  })
}

function explain({ code, message }: YAMLError, line: string): string {
  if (code === 'DUPLICATE_KEY') return 'this key is given twice. For several values, write a list, as in [a, b].'
  if (code === 'MULTIPLE_DOCS') return 'a second document starts here. Put all jobs in one list.'
  if (code === 'BAD_DQ_ESCAPE') return 'a backslash between double quotes starts an escape. Write / in paths.'
  if (line.startsWith('```')) return 'this line is a Markdown fence. Remove it, and the one at the end.'
  const cause = `this is not valid YAML or JSON: ${printable(message)}.`
  if (/^\s*\/[/*]/.test(line)) return `${cause} A comment starts with #.`
  if (/[:,[]\s*\*|\{\w+\}/.test(line.replace(/"[^"]*"|'[^']*'/g, ''))) return `${cause} ${QUOTE_IT}`
  if (/^ *\t/.test(line)) return `${cause} Indent with spaces, not tabs.`
  return `${cause} Check the indents, colons, commas, quotes and brackets of this line and the one before.`
}
