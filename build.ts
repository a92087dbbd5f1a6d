// Compiles src/main.ts into dist/sharpclaw.

// The published types of Bun lag behind these options, so they are declared apart from the call.
const compile = {
  outfile: "dist/sharpclaw",
  trim: true,
  jitPolicy: 8,
  // By default a compiled program would load the .env and run the bunfig.toml of whichever project it starts in.
  autoloadDotenv: false,
  autoloadBunfig: false,
  autoloadTsconfig: false,
  autoloadPackageJson: false,
};

await Bun.build({
  entrypoints: ["src/main.ts"],
  format: "esm",
  // Without splitting, code behind import() is still parsed at start.
  splitting: true,
  bytecode: true,
  minify: true,
  compile,
});
