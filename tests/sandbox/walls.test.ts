import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { seatbeltProfile } from "../../src/sandbox/backends/seatbelt.ts";
import { hiddenFileFinder } from "../../src/sandbox/hidden-files.ts";
import { accessAt, buildWalls } from "../../src/sandbox/walls.ts";
import { makePlace } from "../support/place.ts";

const path = fc.array(fc.constantFrom("a", "ab", "c"), { minLength: 1, maxLength: 4 }).map((it) =>
  `/none/${it.join("/")}`
);
const paths = fc.array(path, { maxLength: 4 });
const under = (inner, outer) => `${inner}/`.startsWith(`${outer}/`);

test("a path is writable or readable only if a list that says so is the innermost to cover it", () => {
  const lists = fc.record({ writable: paths, readOnly: paths, hidden: paths, visible: paths });
  fc.assert(fc.property(lists, path, (lists, asked) => {
    const depth = (list) => Math.max(0, ...list.filter((it) => under(asked, it)).map((it) => it.length));
    const [writable, readOnly, hidden, visible] = [lists.writable, lists.readOnly, lists.hidden, lists.visible].map(
      depth,
    );
    const access = accessAt(buildWalls(lists), asked);
    expect(access === "write").toBe(writable > Math.max(readOnly, hidden));
    expect(access === "none").toBe(hidden > visible && hidden >= writable);
  }));
});

test("a search for denied files follows changes, and says when there are too many", () => {
  const { cwd, at, write } = makePlace({ "a/b/x.pem": "", "a/X.PEM": "", "a/x.txt": "", "keys/k": "" }, { git: false });
  const find = hiddenFileFinder(["*.pem", "keys/**"].map((pattern) => ({ base: cwd, pattern })), [cwd]);
  expect(find().paths.sort()).toEqual(["a/X.PEM", "a/b/x.pem", "keys"].map(at));
  write("a/b/c/y.pem", "");
  expect(find()).toEqual({ paths: expect.arrayContaining([at("a/b/c/y.pem")]), gap: undefined });
  for (let number = 0; number < 500; number++) write(`${number}.pem`, "");
  expect(find().gap).toContain("too many");
});

test("a Seatbelt profile takes paths as parameters, inner ones last", () => {
  const odd = '/none/a") (allow default';
  const walls = buildWalls({ writable: [odd], readOnly: [], hidden: [`${odd}/key`], visible: [] });
  const { profile, parameters } = seatbeltProfile(walls, "/none/temp", [5432]);
  expect(parameters).toEqual([`-DP0=${odd}`, `-DP1=${odd}/key`, "-DP2=/none/temp"]);
  expect(profile).not.toContain("/none");
  expect(profile).toMatch(
    /allow file-write\* \(subpath \(param "P0"[^]*deny file-read-data.*"P1"[^]*deny.*localhost:5432/,
  );
});
