import { expect, test } from "bun:test";
import { serveModel } from "../support/model-server.ts";
import { makePlace } from "../support/place.ts";

test("the model is told the local date", async () => {
  const place = makePlace();
  const model = await serveModel();
  // At any moment one of these has another date than UTC.
  for (const timeZone of ["Pacific/Kiritimati", "Pacific/Pago_Pago", "UTC"]) {
    const date = () => new Date().toLocaleDateString("sv", { timeZone });
    const before = date();
    await place.cli(["-p", "Hello."], { env: { ...model.env, TZ: timeZone } });
    expect(model.requests.at(-1).raw).toMatch(new RegExp(`${before}|${date()}`));
  }
});
