import { expect, test } from "bun:test";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { acquireLock, LockedError, lockHolder } from "../../src/platform/lock.ts";
import { makePlace } from "../support/place.ts";

test("processes that count under one lock lose no count", async () => {
  const place = makePlace({ count: "0" }, { git: false });
  const program = `
    import { withLock } from ${JSON.stringify(join(import.meta.dir, "../../src/platform/lock.ts"))};
    const add = async () => Bun.write("count", String(Number(await Bun.file("count").text()) + 1));
    await Promise.all(Array.from({ length: 10 }, () => withLock("lock", add, 25_000)));`;
  await Promise.all([1, 2, 3, 4].map(() => Bun.spawn([process.execPath, "-e", program], { cwd: place.cwd }).exited));
  expect(place.read("count")).toBe("40");
});

test("a claim from another machine holds until its heartbeat stops", async () => {
  const place = makePlace({ "lock.elsewhere-7-1-a": "" }, { git: false });
  await expect(acquireLock(place.at("lock"), 0)).rejects.toBeInstanceOf(LockedError);
  utimesSync(place.at("lock.elsewhere-7-1-a"), 0, 0);
  const release = await acquireLock(place.at("lock"), 0);
  expect(lockHolder(place.at("lock"))).toBe(process.pid);
  release();
  expect(lockHolder(place.at("lock"))).toBeUndefined();
});
