/** A file that `npm run build` made. Going through dist/ finds it from the sources too, which the tests import. */
export function builtFile(path: string): URL {
  return new URL(`../../dist/${path}`, import.meta.url)
}
