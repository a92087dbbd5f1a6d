// These read dist/release/, which `npm run test:packaging` builds first.
import { $ } from "bun";
import { expect, test } from "bun:test";
import { join } from "node:path";
import { ROOT } from "../../packaging/compile.ts";
import { TARGETS } from "../../packaging/release.ts";

test.each([...TARGETS])("the archive for %s is under 50 MB, with its own ripgrep and the notices", async (target) => {
  const archive = Bun.file(join(ROOT, `dist/release/sharpclaw-${target}.tar.gz`));
  expect(archive.size).toBeLessThan(50e6);
  const files = await new Bun.Archive(await archive.bytes()).files();
  expect([...files.keys()].sort()).toEqual(["LICENSE", "NOTICES.md", "sharpclaw"]);

  const ripgrep = `@vscode/ripgrep-${target.replace("-musl", "")}`;
  const binary = Buffer.from(await files.get("sharpclaw").bytes());
  expect(binary.includes(await Bun.file(join(ROOT, "node_modules", ripgrep, "bin/rg")).bytes())).toBe(true);
  expect(binary.includes(ROOT)).toBe(false);
  expect((await files.get("NOTICES.md").text()).match(/(?<=^## )@vscode\S+/gm)).toEqual([ripgrep]);
});

test("this machine's archive installs and works", async () => {
  expect(await $`sh ${ROOT}/packaging/try-release.sh`.text()).toContain('"result":"Done."');
});
