// Runs before oclif is loaded. Without these it looks the user up, which fails for a uid with no passwd entry, and on
// Windows starts PowerShell.
import { homeFolder } from '../runtime/home.js'

process.env.SHELL ||= 'sh'
process.env.HOME ||= homeFolder()
