// Makes the command run as a uid with no passwd entry would, which only root could arrange in earnest.
import { syncBuiltinESMExports } from 'node:module'
import os from 'node:os'

const unknown = () => {
  throw new Error('A system error occurred: uv_os_get_passwd returned ENOENT (no such file or directory)')
}
Object.assign(os, { userInfo: unknown, homedir: () => process.env.HOME ?? unknown() })
syncBuiltinESMExports()
