import { expect, test } from "bun:test";
import { chmodSync, symlinkSync } from "node:fs";
import { useFileTools } from "./use-tools.ts";

const FILES = {
  ".gitignore": "build/\n*.gen.ts\n",
  ".github/ci.yml": "needle\n",
  "build/out.ts": "needle\n",
  "src/a.gen.ts": "needle\n",
  "src/a.ts": "one\r\nNeedle\r\nneedle\r\nfour\r\n",
  "src/deep/naïve file.tsx": "needle\n",
  "top.ts": "nothing\n",
  "-": "needle\n",
};
const found = (text) => text.split("\n");

test.each([true, false])("searches take hidden files and skip ignored ones (in git: %p)", async (git) => {
  const { say } = useFileTools(FILES, { git });
  const visible = ["-", ".github/ci.yml", "src/a.ts", "src/deep/naïve file.tsx"];
  expect(found(await say("Grep", { pattern: "needle|refs/heads" }))).toEqual(visible);
  expect(found(await say("Grep", { pattern: "needle", glob: "**/*" }))).toEqual(visible);
  expect(found(await say("Glob", { pattern: "**/*" }))).toEqual([...visible, ".gitignore", "top.ts"].sort());
  expect(await say("Grep", { pattern: "needle", path: "build" })).toBe("build/out.ts");
  expect(await say("Glob", { pattern: "build/*" })).toBe("build/out.ts");
});

test.each([
  [{ pattern: "^needle$", glob: "*.ts", output_mode: "content" }, "src/a.ts:3:needle"],
  [{ pattern: "needle", path: "src/a.ts", "-i": true, output_mode: "count" }, "src/a.ts:2"],
  [{ pattern: "needle", path: "src/a.ts", "-C": 1 }, "src/a.ts-2-Needle\nsrc/a.ts:3:needle\nsrc/a.ts-4-four"],
  [{ pattern: "(?<=f)o.", "-o": true, "-n": false }, "src/a.ts:ou"],
  [{ pattern: "one.*four", multiline: true }, "src/a.ts"],
  [{ pattern: "one\\nNeedle" }, "src/a.ts"],
  [{ pattern: "^f[^\\n]+r", "-o": true }, "src/a.ts:4:four"],
  [{ pattern: "needle", glob: "deep" }, "src/deep/naïve file.tsx"],
  [{ pattern: "needle", glob: "naïve file.*" }, "src/deep/naïve file.tsx"],
  [{ pattern: "needle", offset: 9 }, "The results end at offset 4."],
  [{ pattern: "needle", type: "yaml" }, ".github/ci.yml"],
  [{ pattern: "needle", glob: "*.{ts,tsx}, !deep" }, "src/a.ts"],
  [{ pattern: "needle", glob: "src/deep/*", path: "src" }, "src/deep/naïve file.tsx"],
  [{ pattern: "needle", glob: "-", output_mode: "content" }, "./-:1:needle"],
])("Grep %j", async (input, expected) => {
  expect(await useFileTools(FILES).say("Grep", input)).toBe(expected);
});

test.each([
  [{ pattern: "*.ts" }, "src/a.ts\ntop.ts"],
  [{ pattern: "./*.ts" }, "top.ts"],
  [{ pattern: "src/*.ts" }, "src/a.ts"],
  [{ pattern: "**/*.{tsx,yml}" }, ".github/ci.yml\nsrc/deep/naïve file.tsx"],
  [{ pattern: "../*.ts", path: "src" }, "top.ts"],
  [{ pattern: "src/a.ts" }, "src/a.ts"],
  [{ pattern: "src/deep/" }, "src/deep/naïve file.tsx"],
])("Glob %j", async (input, expected) => {
  expect(await useFileTools(FILES).say("Glob", input)).toBe(expected);
});

test("ignored files are searched only where there are no others", async () => {
  const { say, at } = useFileTools({
    ".gitignore": "*.log\nout/*\n!.gitkeep\n",
    "logs/a.log": "needle\n",
    "out/.gitkeep": "",
    "out/b.js": "needle\n",
    "src/c.js": "hay\n",
  });
  const first = async (name, input) => found(await say(name, input))[0];
  expect(await say("Glob", { pattern: "logs/*.log" })).toMatch(/^logs\/a.log\n\[Git ignores/);
  expect(await say("Glob", { pattern: "*.js" })).toBe("src/c.js");
  expect(await first("Grep", { pattern: "needle", glob: "*.log" })).toBe("logs/a.log");
  expect(await first("Grep", { pattern: "needle", path: "out" })).toBe("out/b.js");
  expect(await first("Grep", { pattern: "needle", glob: "*.js" })).toBe("No matches.");
  expect(await say("Grep", { pattern: "hay", glob: at("src/*.js") })).toBe("src/c.js");
});

test.skipIf(process.getuid() === 0)("a search says if it could not read everything", async () => {
  const { say, at } = useFileTools({ a: "needle\n", b: "needle\n" });
  chmodSync(at("b"), 0);
  expect(await say("Grep", { pattern: "needle" })).toBe("a\n[Some files or folders could not be read.]");
  expect(await say("Grep", { pattern: "needle", path: "b", "-n": true })).toContain("could not be read");
});

test("brackets match as a class or as part of a name", async () => {
  const { say } = useFileTools({ "app/[id]/page.tsx": "", "app/d/page.tsx": "", "app/x/page.tsx": "" });
  expect(await say("Glob", { pattern: "app/[id]/*.tsx" })).toBe("app/[id]/page.tsx\napp/d/page.tsx");
});

test("a pattern that leaves the workspace says so in its access", () => {
  const { prepare, at } = useFileTools({ "~/notes/a": "" });
  for (const pattern of ["../home/notes/*", "~/notes/**", `${at("~/notes")}/*.md`]) {
    expect(prepare("Glob", { pattern }).access).toEqual([{ kind: "read", path: at("~/notes") }]);
  }
});

test("files that may not be shown leave no trace, nor do links to them", async () => {
  const { say, at } = useFileTools({ a: "needle\n", secret: "needle\n" }, {
    mayShow: (path) => !path.endsWith("secret"),
  });
  symlinkSync("secret", at("link"));
  expect(await say("Grep", { pattern: "needle", head_limit: 1 })).toBe("a");
  expect(await say("Grep", { pattern: "needle", output_mode: "content" })).toBe("a:1:needle");
  expect(await say("Grep", { pattern: "needle", output_mode: "count" })).toBe("a:1");
  expect(await say("Glob", { pattern: "*" })).toBe("a");
});

test("pages of a search join up, and each fits its room", async () => {
  const names = Array.from({ length: 450 }, (_, index) => `f${String(index).padStart(3, "0")}`);
  const { say } = useFileTools(Object.fromEntries(names.map((name) => [name, "needle\n"])), { room: () => 500 });
  const all = [];
  for (let more = true; more;) {
    const text = await say("Grep", { pattern: "needle", output_mode: "content", offset: all.length });
    expect(text.length).toBeLessThan(2100);
    all.push(...found(text).filter((line) => !line.startsWith("[")));
    more = text.includes(`offset ${all.length}`);
  }
  expect(all).toEqual(names.map((name) => `${name}:1:needle`));
  expect(await say("Glob", { pattern: "*" })).toContain("More files match");
});

test("a huge line is cut, and a bad pattern is explained", async () => {
  const { say, use } = useFileTools({ "min.js": `${"x".repeat(5_000_000)}needle` });
  expect((await say("Grep", { pattern: "needle", output_mode: "content" })).length).toBeLessThan(600);
  expect(await use("Grep", { pattern: "f(" })).toMatchObject({
    isError: true,
    text: expect.stringContaining("unclosed"),
  });
  expect(await say("Grep", { pattern: "--version" })).toStartWith("No matches.");
});
