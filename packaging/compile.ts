import { mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { bundlePage } from "../src/web/bundle.ts";

export const ROOT: string = dirname(import.meta.dir);

interface Wishes {
  /** Where `sharpclaw update` looks. */
  releaseUrl?: string;
  /** Another machine's platform, as Bun names it, and Bun's executable for it. */
  cross?: { target: Bun.Build.CompileTarget; executablePath: string };
}

// The published types of Bun lag behind these options, so they are declared apart from the call.
const EXECUTABLE = {
  trim: true,
  jitPolicy: 8,
  // By default a compiled program would load the .env and run the bunfig.toml of whichever project it starts in.
  autoloadDotenv: false,
  autoloadBunfig: false,
  autoloadTsconfig: false,
  autoloadPackageJson: false,
};

/** Puts the web page in the binary ready-made. A macro cannot: the npm package is compiled inside node_modules. */
const READY_MADE_PAGE: Bun.BunPlugin = {
  name: "web page",
  setup(build): void {
    build.onLoad({ filter: /\/src\/web\/bundle\.ts$/ }, () => ({
      contents: `export const bundlePage = () => (${JSON.stringify(bundlePage())});`,
      loader: "js",
    }));
  },
};

/** Compiles the program into one file, which appears whole or not at all. Resolves to the files that went into it. */
export async function compile(outfile: string, { releaseUrl = "", cross }: Wishes = {}): Promise<string[]> {
  mkdirSync(dirname(outfile), { recursive: true });
  const stage = mkdtempSync(`${outfile}-`);
  const staged = join(stage, "sharpclaw");
  try {
    const { metafile } = await Bun.build({
      entrypoints: [join(ROOT, "src/main.ts")],
      format: "esm",
      // Without splitting, code behind import() is still parsed at start.
      splitting: true,
      bytecode: true,
      minify: true,
      metafile: true,
      plugins: [READY_MADE_PAGE],
      define: { STAMPED_RELEASE_URL: JSON.stringify(releaseUrl) },
      compile: { ...EXECUTABLE, ...cross, outfile: staged },
    });
    renameSync(staged, outfile);
    return Object.keys(metafile?.inputs ?? {});
  } finally {
    rmSync(stage, { recursive: true });
  }
}
