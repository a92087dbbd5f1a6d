import { expect, test } from "bun:test";
import { AGENTS } from "../../bench/peers/agents.ts";
import { prepare } from "../../bench/peers/contestant.ts";
import { tableOf } from "../../bench/peers/table.ts";

test("the lead is the best peer's median over the worst of sharpclaw's", () => {
  const agents = [{ name: "a", isOurs: true }, { name: "b", isOurs: true }, { name: "c" }, { name: "d" }, {
    name: "e",
  }];
  const values = [[1, 2, 90], [3, 5], [1000], [9, 10, 11], []];
  const samples = agents.flatMap((agent, at) => values[at].map((value) => ({ figure: "Time", agent, value })));
  expect(tableOf(samples, agents).split("\n")[2]).toBe("| Time | 2 | 4 | 1,000 | 10 | – | 2.5× |");
  expect(tableOf(samples, agents.slice(0, 2)).split("\n")[2]).toBe("| Time | 2 | 4 | – |");
});

test.if(process.platform === "linux")("a run counts only if the agent did the work", async () => {
  const [agent] = AGENTS;
  const { perform } = await prepare(agent, { "note.txt": "a marker" });
  expect((await perform([agent.read("note.txt")], { proof: "a marker" })).stepMs).toEqual([expect.any(Number)]);
  await expect(perform([agent.read("missing.txt")], { proof: "a marker" })).rejects.toThrow('lacks "a marker"');
});
