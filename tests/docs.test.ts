import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const ROOT = join(import.meta.dir, "..");
const pages = ["*.md", "docs/*.md"].flatMap((pattern) => [...new Bun.Glob(pattern).scanSync(ROOT)]);
const prose = (path) => readFileSync(path, "utf8").replace(/^```[^]*?^```/gm, "");
const anchors = (path) =>
  [...prose(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")
  );

test("every link in the docs leads to a file, and to a heading if it names one", () => {
  const broken = pages.flatMap((page) =>
    [...prose(join(ROOT, page)).matchAll(/\]\((?!\w+:)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
      const target = join(ROOT, file ? join(dirname(page), file) : page);
      return !existsSync(target) || (anchor && !anchors(target).includes(anchor));
    }).map(([link]) => `${page} ${link}`)
  );
  expect(broken).toEqual([]);
});

test("the README lists every page", () => {
  const readme = readFileSync(join(ROOT, "README.md"), "utf8");
  expect(pages.filter((page) => page !== "README.md" && !readme.includes(`(${page})`))).toEqual([]);
});
