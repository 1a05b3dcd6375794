// Times readMatrix(FILE), imports aside, and reports as peers/read.py does. usage: read.js FILE THREADS
import { readMatrix } from '../dist/index.js'

const [path, threads] = process.argv.slice(2)
const peakBytes = () => process.resourceUsage().maxRSS * 1024

const idleBytes = peakBytes()
const started = performance.now()
const { rowPtr, colIdx, values } = await readMatrix(path, { threads: Number(threads) })
const seconds = (performance.now() - started) / 1000
const csrBytes = rowPtr.byteLength + colIdx.byteLength + values.byteLength
const middle = [colIdx, values].map((array) => array[colIdx.length >> 1])
console.log(JSON.stringify({ seconds, idleBytes, peakBytes: peakBytes(), csrBytes, entries: colIdx.length, middle }))
