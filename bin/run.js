#!/usr/bin/env node
import { execute, settings } from '@oclif/core'

// Otherwise oclif looks for TypeScript sources to compile at every start.
settings.enableAutoTranspile = false
await execute({ dir: import.meta.url })
