import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { ROOT } from "./compile.ts";

const RIPGREP = `ripgrep, by Andrew Gallant, is offered under the MIT licence or the Unlicense. This build of it links
PCRE2, by Philip Hazel and Zoltan Herczeg, under the 3-clause BSD licence.`;

/** The source files of the web page, which is bundled apart from the program. */
async function pageInputs(): Promise<string[]> {
  const entrypoints = [join(ROOT, "src/web/page/main.tsx")];
  return Object.keys((await Bun.build({ entrypoints, target: "browser", metafile: true })).metafile?.inputs ?? {});
}

/** The licence of each package that has a file in the program or its page, and those of Bun and ripgrep. */
export async function notices(programInputs: string[]): Promise<string> {
  const inputs = [...programInputs, ...await pageInputs()];
  const folders = inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []);
  const bun = readFileSync(join(ROOT, "node_modules/bun-types/docs/project/license.mdx"), "utf8");
  return [
    "# Software that sharpclaw includes",
    `## Bun ${Bun.version}\n\n${bun.replace(/^---\n.*?\n---\n+/s, "").replace(/^#/gm, "##").trim()}`,
    `## ripgrep\n\n${RIPGREP}`,
    ...new Set([...new Set(folders)].map((folder) => packageNotice(resolve(folder))).sort()),
  ].join("\n\n") + "\n";
}

function packageNotice(folder: string): string {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => `~~~~\n${readFileSync(join(folder, file), "utf8").trim()}\n~~~~`);
  if (!license && texts.length === 0) throw new Error(`${name} states no licence, so it cannot be shipped.`);
  const declared = `The package declares the ${license} licence${author ? `, by ${author.name ?? author}` : ""}.`;
  return [`## ${name} ${version}`, ...texts.length > 0 ? texts : [declared]].join("\n\n");
}
