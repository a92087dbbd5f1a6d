/**
 * Whether the `paths` of a rule or a skill take in a relative path. A glob without a slash matches at any depth, one
 * that names a folder covers all below it, and one that starts with `!` takes files out.
 */
export function inPaths(globs: readonly string[], path: string): boolean {
  const matching = globs.filter((glob) => {
    const pattern = glob.replace(/^!?(\.?\/)?|\/$/g, "");
    const anchored = glob.includes("/") ? pattern : `**/${pattern}`;
    return new Bun.Glob(anchored).match(path) || new Bun.Glob(`${anchored}/**`).match(path);
  });
  return matching.length > 0 && !matching.some((glob) => glob.startsWith("!"));
}
