import { localClient } from "../../src/commands/local-client.ts";
import { openScripted } from "./scripted-model.ts";

/** A scripted session, and `run("undo --force")` to give it an operation as a front end would. */
export async function openWithCommands(options = {}) {
  const scene = await openScripted(options);
  const client = localClient(scene.runtime, scene.session);
  const run = (line, ...more) => client.run([...line.split(" "), ...more]);
  return { ...scene, run };
}
