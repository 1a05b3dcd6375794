// Puts gpu.js in dist/, with the licences of all that its bundle holds. As a plain dependency it would compile `gl` for
// minutes and bring an old `webgpu` of 85 MB. package.json overrides both with a tiny package that nothing loads.
import { mkdir, readFile, writeFile } from 'node:fs/promises'

const BUNDLED = ['gpu.js', 'gpu-mock.js', 'acorn']

const read = (path) => readFile(`node_modules/${path}`, 'utf8')
const licences = await Promise.all(BUNDLED.map(async (name) => `${name}\n\n${await read(`${name}/LICENSE`)}`))
const bundle = await read('gpu.js/dist/gpu-browser.min.js')

await mkdir('dist/gpujs', { recursive: true })
await writeFile('dist/gpujs/LICENSES.txt', licences.join('\n\n'))
// gpu.js finds WebGPU through `navigator`. One of its own leaves the global to the program that imports krylov.
await writeFile('dist/gpujs/gpu.cjs', `const navigator = {};\n${bundle}\n;module.exports.navigator = navigator;\n`)
