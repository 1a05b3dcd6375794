// A network with a few very long rows, as a circuit's supply rails make.
import { writeFileSync } from 'node:fs'
import { scratchFile } from './programs.js'

const SIDE = 600
const HUBS = 4
/** The share of a grid's links that are there, and of its nodes that each hub reaches. */
const SHARES = { links: 0.8, spokes: 0.2 }

/** Writes the Laplacian of a grid with random conductances, some links missing and a leak at each node. Returns its path. */
export function writeHubs() {
  let state = 1
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0
    return state / 2 ** 32
  }
  const nodes = SIDE * SIDE
  const diagonal = Array.from({ length: nodes + HUBS }, () => 1e-3 * random())
  const lines = []
  const link = (row, column, conductance) => {
    diagonal[row] += conductance
    diagonal[column] += conductance
    lines.push(`${row + 1} ${column + 1} ${-conductance}`)
  }
  for (let node = 0; node < nodes; node++) {
    if (node % SIDE > 0 && random() < SHARES.links) link(node, node - 1, 0.5 + random())
    if (node >= SIDE && random() < SHARES.links) link(node, node - SIDE, 0.5 + random())
    for (let hub = nodes; hub < nodes + HUBS; hub++) if (random() < SHARES.spokes) link(hub, node, 0.01 * random())
  }
  for (const [node, value] of diagonal.entries()) lines.push(`${node + 1} ${node + 1} ${value}`)

  const file = scratchFile('hubs.mtx')
  const sizes = `${diagonal.length} ${diagonal.length} ${lines.length}`
  writeFileSync(file, `%%MatrixMarket matrix coordinate real symmetric\n${sizes}\n${lines.join('\n')}\n`)
  return file
}
