// Kills the binary at random moments, on each store: bun bench/kills.ts [KILLS]
import { killAtRandom } from "../tests/support/kills.ts";
import { cleanUp } from "../tests/support/place.ts";

try {
  for (const kind of ["fileSystem", "sqlite"]) {
    const { kills, midTurn, events } = await killAtRandom(kind, Number(process.argv[2] ?? 200));
    console.log(`${kind}: ${kills} kills, ${midTurn} in mid-turn; none of ${events} events lost; every resume worked`);
  }
} finally {
  await cleanUp();
}
