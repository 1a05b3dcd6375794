// Run by every rank: solves each job in a JSON file, and prints all the reports.
import { readFileSync } from 'node:fs'
import { resolveOptions } from '../../dist/options/schema.js'
import { joinRanks, launchOf, solveOnRanks } from '../../dist/workflows/solve/ranks.js'

const world = await joinRanks(launchOf('on'))
const reports = []
for (const { files, options } of JSON.parse(readFileSync(process.argv[2], 'utf8'))) {
  reports.push(await solveOnRanks(world, files, resolveOptions({ threads: 1, ...options }), {}))
}
if (world.control.rank === 0) console.log(JSON.stringify(reports))
world.leave(false)
