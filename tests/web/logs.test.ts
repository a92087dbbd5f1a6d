import { expect, test } from "bun:test";
import { startServer } from "../support/hosting.ts";
import { storeSession } from "../support/long-session.ts";
import { makePlace } from "../support/place.ts";

test("a stored log is read without opening its session, and not by a tenant", async () => {
  const place = makePlace({ "red/a.txt": "" });
  const id = await storeSession(place, { turns: 1 });
  const server = await startServer(place, { args: ["--tenant", `red=${place.at("red")}`] });
  const [owner, tenant] = [server.as("owner"), server.as("tenant-red")];
  expect((await owner.post(`logs/${id}`, { after: 2 }))[0]).toMatchObject({ seq: 3, type: "turn_start" });
  expect(await owner.get("sessions")).toEqual([]);
  expect(await tenant.post(`logs/${id}`)).toHaveProperty("error");
  expect((await tenant.send("POST", `logs/${id}`, { options: { storageRoot: place.at("~/.sharpclaw") } })).status).toBe(
    403,
  );
});
