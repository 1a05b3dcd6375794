// Which of a file's named arrays to read.
import { type Contents, type Data, type Request, ROLES, type Role } from './format.js'
import { errorAt, type Place, printable, quote } from './messages.js'

const MATRIX_NAMES = ['Problem.A', 'A']
const VECTOR_NAMES: Record<Role, readonly string[]> = { rhs: ['b', 'rhs'], solution: ['x'], guess: ['x0'] }
const MOST_SHOWN = 12

export const MOST_ARRAYS = 100_000
/** Structs that lie deeper are passed over. */
export const DEEPEST = 8

export interface Variable {
  /** A field of a struct is `struct.field`. */
  readonly name: string
  readonly rows: number
  readonly cols: number
  readonly sparse: boolean
}

export type Choice = { readonly main: string } & Partial<Record<Role, string>>

export function chooseVariables(variables: readonly Variable[], request: Request, place: Place): Choice {
  const named = (name: string): Variable => {
    const found = variables.find((variable) => variable.name === name)
    if (found) return found
    throw errorAt(place, `there is no matrix or vector named ${quote(name)}. ${listing(variables)}`, 'bad-option')
  }
  const main = request.variable === undefined ? guess(variables, request, place) : named(request.variable)
  const choice: Choice = { main: main.name }
  if (request.wants === 'vectors' || !isMatrix(main)) return choice

  const struct = main.name.replace(/[^.]*$/, '')
  for (const role of ROLES) {
    const names = VECTOR_NAMES[role].map((name) => struct + name)
    const length = role === 'rhs' ? main.rows : main.cols
    choice[role] = variables.find((each) => each !== main && names.includes(each.name) && fits(each, length))?.name
  }
  return request.rhsVariable === undefined ? choice : { ...choice, rhs: named(request.rhsVariable).name }
}

/** Whether `chooseVariables` is likely to choose this name, before the others are known. */
export function isLikely(name: string, { wants, variable }: Request): boolean {
  return variable === undefined ? wants !== 'vectors' && MATRIX_NAMES.includes(name) : name === variable
}

export async function contentsOf(choice: Choice, load: (name: string) => Data | Promise<Data>): Promise<Contents> {
  const contents: { main: Data } & Partial<Record<Role, Data>> = { main: await load(choice.main) }
  for (const role of ROLES) {
    const name = choice[role]
    if (name !== undefined) contents[role] = await load(name)
  }
  return { ...contents, variable: choice.main }
}

/** Tries ever wider descriptions, and takes the first that any variable fits, if only one does. */
function guess(variables: readonly Variable[], { wants, length, role = 'rhs' }: Request, place: Place): Variable {
  const fitting = variables.filter((variable) => length === undefined || fits(variable, length))
  const vectorNames = role === 'guess' ? ['x0', 'x'] : VECTOR_NAMES[role]
  const descriptions: ((variable: Variable) => boolean)[] =
    wants === 'vectors'
      ? [
          ...vectorNames.map((wanted) => (variable: Variable) => variable.name.split('.').at(-1) === wanted),
          (variable) => !isMatrix(variable),
          (variable) => !variable.sparse,
        ]
      : [
          ...MATRIX_NAMES.map((wanted) => (variable: Variable) => variable.name === wanted && isMatrix(variable)),
          (variable) => variable.sparse && isMatrix(variable),
          isMatrix,
          () => true,
        ]
  const found = descriptions.map((description) => fitting.filter(description)).find((list) => list.length > 0) ?? []
  if (found.length === 1) return found[0]
  if (variables.length === 1) return variables[0]
  const wanted = wants === 'vectors' ? `vector of ${length} values` : 'matrix'
  const cause =
    found.length === 0 ? `it holds no ${wanted}.` : `it holds more than one ${wanted}: choose with --variable.`
  throw errorAt(place, `${cause} ${listing(variables)}`)
}

function isMatrix({ rows, cols }: Variable): boolean {
  return rows > 1 && cols > 1
}

function fits({ rows, cols }: Variable, length: number): boolean {
  return (rows === length && cols > 0) || (rows === 1 && cols === length)
}

function listing(variables: readonly Variable[]): string {
  if (variables.length === 0) return 'It has no numeric arrays of one or two dimensions.'
  const shown = variables
    .slice(0, MOST_SHOWN)
    .map(({ name, rows, cols, sparse }) => `${printable(name)} (${rows} × ${cols}${sparse ? ', sparse' : ''})`)
  return `It has ${shown.join(', ')}${variables.length > MOST_SHOWN ? ' and more' : ''}.`
}
