import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { symlinkSync } from "node:fs";
import { seatbeltProfile } from "../../src/sandbox/backends/seatbelt.ts";
import { hiddenFileFinder } from "../../src/sandbox/hidden-files.ts";
import { Camera, differences } from "../../src/sandbox/repair/snapshot.ts";
import { identitiesOf } from "../../src/sandbox/stamps.ts";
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

test("a file is noticed when it appears, however many folders were missing above it", async () => {
  const { at, write } = makePlace({ "real/other": "" }, { git: false });
  symlinkSync("real", at("link"));
  const identities = identitiesOf(["a/b/key", "link/key"].map(at));
  // A folder that has only just changed is looked at again in any case.
  const settled = () => Bun.sleep(30).then(identities);
  expect(await settled()).toBe("");
  write("a/b/other", "");
  expect(await settled()).toBe("");
  write("a/b/key", "");
  expect(await settled()).toContain("a/b/key");
  write("real/key", "");
  expect(await settled()).toContain("link/key");
});

test("a snapshot is used again only while nothing in it has changed", async () => {
  const { at, write } = makePlace({ "real/a/one": "1" }, { git: false });
  symlinkSync("real", at("top"));
  const camera = new Camera();
  const coverages = [{ top: at("top"), paths: ["top/a", "top/b/c"].map(at) }];
  const settled = () => Bun.sleep(30).then(() => camera.take(coverages));
  for (const name of ["a/one", "a/two", "b/c"]) {
    const before = await settled();
    expect(camera.take(coverages)).toBe(before);
    write(`real/${name}`, "2");
    expect(differences(before, await settled())).toEqual([at(`top/${name}`)]);
  }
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
