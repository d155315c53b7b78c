import picomatch from "picomatch/posix";

type Globs = Readonly<Record<string, boolean>>;

/** Reads `files.readonlyInclude` and `files.readonlyExclude`, whose globs are for a file's full or relative path. */
export function isMarkedReadOnly(paths: readonly string[], include: Globs, exclude: Globs): boolean {
  const matches = (globs: Globs): boolean =>
    Object.entries(globs).some(
      ([glob, isOn]) => isOn && glob !== "" && paths.some((path) => picomatch(glob, { dot: true })(path)),
    );
  return matches(include) && !matches(exclude);
}
