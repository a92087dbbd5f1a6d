import type { CommandOutput } from "../../protocol/client.ts";
import { UsageError } from "../../protocol/errors.ts";
import { recommendedModel } from "../../providers/discovery/ollama.ts";
import { allProfiles } from "../../providers/endpoints.ts";
import { endpointNamed } from "../../providers/naming.ts";
import { pullModel } from "../../providers/pull.ts";
import { routingOf } from "../../runtime/models.ts";
import type { CommandContext } from "../command.ts";

export async function pull(
  context: CommandContext,
  name: string = recommendedModel(),
): Promise<CommandOutput<{ id: string }>> {
  const routing = routingOf(context.site);
  if (routing.offline) throw new UsageError("--offline refuses a download.");
  // Ollama's own names may hold a slash too.
  const [first = "", ...rest] = name.split("/");
  const hasProfile = rest.length > 0 && allProfiles(routing.settings, routing.env).has(first);
  const endpoint = endpointNamed(hasProfile ? first : "ollama", routing);
  if (endpoint.kind !== "ollama") throw new UsageError(`Only Ollama downloads models, and "${first}" is not Ollama.`);
  const model = hasProfile ? rest.join("/") : name;
  await pullModel(endpoint, model, context);
  const id = `${endpoint.name}/${model}`;
  return { data: { id }, text: `Pulled ${id}. To see how it does as an agent, run: sharpclaw models test ${id}` };
}
