import { homedir } from 'node:os'

/** The user's home folder. A user whom the system does not know, as happens in containers, gets the root folder. */
export function homeFolder(): string {
  try {
    return homedir() || '/'
  } catch {
    return '/'
  }
}
