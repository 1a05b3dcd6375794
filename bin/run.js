#!/usr/bin/env node
import '../dist/cli/user.js'
import { main } from '../dist/cli/main.js'

await main(process.argv.slice(2))
