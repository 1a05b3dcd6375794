// Run by every rank: solves each job in a JSON file, and prints all the reports.
import { readFileSync } from 'node:fs'
import { joinRanks, launchOf } from '../../dist/workflows/distributed/launch.js'
import { solveOnRanks } from '../../dist/workflows/distributed/solve.js'
import { resolveOptions } from '../../dist/workflows/options.js'

const world = await joinRanks(launchOf('on'))
const reports = []
for (const { files, options } of JSON.parse(readFileSync(process.argv[2], 'utf8'))) {
  reports.push(await solveOnRanks(world, files, resolveOptions({ threads: 1, ...options }), {}))
}
if (world.control.rank === 0) console.log(JSON.stringify(reports))
world.leave(false)
