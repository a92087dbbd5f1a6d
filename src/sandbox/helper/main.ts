/** The programs that sharpclaw starts itself as. The binary gets here by a hidden argument; Bun runs this file. */

import { writeSync } from "node:fs";
import { errorMessage } from "../../protocol/errors.ts";

export async function runHelper([role, ...args]: string[]): Promise<number> {
  try {
    if (role === "launch") await (await import("./launch.ts")).launch();
    else if (role === "stand-in") await (await import("../repair/stand-in.ts")).standIn(args);
    else await (await import("./supervise.ts")).supervise(args);
    return 0;
  } catch (error) {
    writeSync(2, `${errorMessage(error)}\n`);
    return 1;
  }
}

if (import.meta.main) process.exit(await runHelper(process.argv.slice(2)));
