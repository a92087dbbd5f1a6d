import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { openWithCommands } from "../support/commands.ts";
import { makePlace } from "../support/place.ts";
import { bash } from "../support/scripted-model.ts";

const compilerOptions = { strict: true, types: [], lib: ["es5"], module: "preserve" };
const done = { text: "Done." };

function project(files) {
  const place = makePlace({ ".gitignore": "node_modules/\ndist/\n", ...files });
  for (const name of ["tsc", "deno"]) {
    const real = join(import.meta.dir, "../../node_modules/.bin", name);
    place.write(`node_modules/.bin/${name}`, `#!/bin/sh\nexec '${real}' "$@"\n`, 0o755);
  }
  place.env.PATH = `${place.at("node_modules/.bin")}:${place.env.PATH}`;
  return place;
}

/** Breaks the project, and mends it when told. */
async function breakAndMend(place, command) {
  const s = await openWithCommands({
    place,
    replies: [bash(command), done, bash("sed -i.x s/number/string/ */*.ts; rm */*.x")],
  });
  await s.session.prompt("Go.");
  return s.ofType("verification");
}

test("a project that refers to another is checked, and nothing is built in the workspace", async () => {
  const options = { ...compilerOptions, composite: true, outDir: "dist" };
  const place = project({
    "a/tsconfig.json": { compilerOptions: options },
    "a/a.ts": "export const a = 'a';",
    "b/tsconfig.json": { compilerOptions: options, references: [{ path: "../a" }] },
    "b/b.ts": "import { a } from '../a/a'; export const b = a;",
  });
  const [first, second] = await breakAndMend(place, "echo 'export const c: number = b;' >> b/b.ts");
  expect([first.status, second.status]).toEqual(["failed", "passed"]);
  expect(first.output).toStartWith("b.ts(1,");
  expect(place.git("status", "--porcelain", "--ignored")).toBe(" M b/b.ts\n!! node_modules/\n");
});

test("a package's change that breaks its user is new, and the earlier sources are built apart", async () => {
  const place = project({
    "a/index.ts": "export declare const a: string;",
    "b/package.json": { scripts: { typecheck: "cp b.ts dist/built; tsc --noEmit" } },
    "b/tsconfig.json": { compilerOptions },
    "b/b.ts": "import { a } from '@own/a'; export const b: string = a;\n",
    "b/dist/built": "",
  });
  place.write("node_modules/@own/.keep", "");
  symlinkSync("../../a", place.at("node_modules/@own/a"));
  const results = await breakAndMend(place, "echo 'export declare const a: number;' > a/index.ts; echo // >> b/b.ts");
  expect(results.map(({ command, status }) => `${command} ${status}`))
    .toEqual(["npm run typecheck in b failed", "npm run typecheck in b passed"]);
  expect(place.read("b/dist/built")).toBe(place.read("b/b.ts"));
});

test("deno check tells a new error from an old one", async () => {
  const place = project({ "deno.json": {}, "src/a.ts": "export const old: boolean = 1;\n" });
  const results = await breakAndMend(place, "echo \"export const c: number = 'c';\" >> src/a.ts");
  expect(results.map(({ status }) => status)).toEqual(["failed", "already-failing"]);
  expect(results[0].output).toMatch(/not assignable to type 'number'[^]*src\/a\.ts:2/);
});
