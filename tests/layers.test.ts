import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

const SOURCE = join(import.meta.dir, "../src");
const LAYERS = [
  ["protocol"],
  ["platform"],
  ["config", "render"],
  ["loop", "providers", "permissions", "sandbox", "tools", "context", "workspace", "store", "extensions", "telemetry"],
  ["runtime"],
  ["commands"],
  ["print", "tui", "server", "web"],
  ["cli"],
  ["main.ts", "index.ts"],
];

const layerOf = (folder) => LAYERS.findIndex((folders) => folders.includes(folder));
const files = [...new Bun.Glob("**/*.{ts,tsx}").scanSync(SOURCE)].filter((file) => !file.endsWith(".d.ts"));
const imports = files.flatMap((file) =>
  [...readFileSync(join(SOURCE, file), "utf8").matchAll(/(?:\bfrom|\bimport)\s*\(?\s*"([^"\s]+)"/g)].map((
    [, name],
  ) => ({
    file,
    name,
    from: file.split("/")[0],
    to: name.startsWith(".") ? relative(SOURCE, join(SOURCE, dirname(file), name)).split("/")[0] : undefined,
  }))
);
const shown = (list) => list.map(({ file, name }) => `${file} imports ${name}`);

test("every folder has a layer", () => {
  expect(files.filter((file) => layerOf(file.split("/")[0]) < 0)).toEqual([]);
});

test("a folder imports only from lower layers", () => {
  const across = imports.filter(({ from, to }) => to && to !== from && to !== "..");
  expect(across.length).toBeGreaterThan(0);
  expect(shown(across.filter(({ from, to }) => layerOf(to) >= layerOf(from)))).toEqual([]);
});

test("the loop knows only the protocol", () => {
  expect(shown(imports.filter(({ from, to }) => from === "loop" && to !== "loop" && to !== "protocol"))).toEqual([]);
});

test("the protocol does no I/O", () => {
  expect(shown(imports.filter(({ from, name }) => from === "protocol" && /^(node|bun):/.test(name)))).toEqual([]);
});

test("nothing below the front ends prints", () => {
  const prints = (file) =>
    /\bconsole\.\w+\(|process\.std(out|err)\.write\b/.test(readFileSync(join(SOURCE, file), "utf8"));
  expect(files.filter((file) => layerOf(file.split("/")[0]) < layerOf("print") && prints(file))).toEqual([]);
});
