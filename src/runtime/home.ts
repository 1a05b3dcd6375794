import { homedir } from 'node:os'

/** A user whom the system does not know has none, and gets the root folder, as in Docker. */
export function homeFolder(): string {
  try {
    return homedir() || '/'
  } catch {
    return '/'
  }
}
