import { readLines } from "../platform/lines.ts";
import { errorMessage } from "../protocol/errors.ts";
import { type Content, type JsonObject, toContent } from "../protocol/message.ts";
import { parseInput } from "../protocol/parse-input.ts";
import { modeNamed } from "../protocol/permission.ts";
import type { SessionOptions } from "../runtime/options.ts";
import type { Session } from "../runtime/session.ts";
import { parseHostMessage, requestSchema } from "./host-messages.ts";
import { HostQuestions } from "./host-questions.ts";

/** The parts of a `-p` run that a host drives. */
export interface PrintRun {
  open(options: SessionOptions): Promise<Session>;
  /** Runs a turn and prints its result. Resolves to its exit code. */
  answer(session: Session, prompt: Content[]): Promise<number>;
  write(line: JsonObject): void;
  /** Resolves when a signal has asked the program to end. */
  terminated: Promise<unknown>;
}

/** `--input-format stream-json`: a turn for each user message until stdin ends. Resolves to the last one's exit code. */
export async function serveHost(run: PrintRun, flags: { asksHost: boolean; echo: boolean }): Promise<number> {
  let opening: Promise<Session> | undefined;
  let firstModel: string | undefined;
  let turns = Promise.resolve(0);
  const interrupt = (): void => void opening?.then((session) => session.send({ type: "cancel" }));
  const questions = new HostQuestions(run.write, interrupt);

  async function open(options: SessionOptions = {}): Promise<Session> {
    const session =
      await (opening ??= run.open({ ...options, onQuestion: flags.asksHost ? questions.ask : undefined }));
    firstModel ??= session.info.model;
    return session;
  }

  async function obey(given: unknown): Promise<JsonObject> {
    const request = parseInput(requestSchema, given);
    switch (request.subtype) {
      case "initialize": {
        const { systemPrompt, appendSystemPrompt, jsonSchema, agents } = request;
        const options = Object.entries({ systemPrompt, appendSystemPrompt, jsonSchema, agents });
        const { parts } = await open(Object.fromEntries(options.filter(([, value]) => value)));
        const commands = parts.skills.slashCommands();
        return {
          commands: commands.map(({ name, summary, usage = "" }) => ({
            name,
            description: summary,
            argumentHint: usage,
          })),
          agents: parts.catalog.agents.map(({ name, description }) => ({ name, description })),
          models: [],
          account: {},
        };
      }
      case "interrupt":
        interrupt();
        return {};
      case "set_permission_mode":
        await (await open()).send({ type: "configure", mode: modeNamed(request.mode) });
        return { mode: request.mode };
      case "set_model":
        await (await open()).send({ type: "configure", model: request.model ?? firstModel });
        return {};
    }
  }

  async function read(): Promise<void> {
    for await (const line of readLines(Bun.stdin.stream())) {
      const message = parseHostMessage(line);
      if (message.type === "control_response") questions.receive(message.response.request_id, message.response);
      if (message.type === "control_request") {
        const outcome = await obey(message.request).then(
          (response) => ({ subtype: "success", response }),
          (error) => {
            if (message.request.subtype === "initialize") throw error;
            return { subtype: "error", error: errorMessage(error) };
          },
        );
        run.write({ type: "control_response", response: { request_id: message.request_id, ...outcome } });
      }
      if (message.type !== "user") continue;
      const session = await open();
      if (flags.echo) run.write({ ...JSON.parse(line), isReplay: true });
      turns = turns.then(() => run.answer(session, toContent(message.message.content)));
    }
  }

  // Turns that were taken in are finished and reported, whatever a later line holds.
  await Promise.race([read(), run.terminated]).finally(() => {
    questions.end();
    return turns;
  });
  return turns;
}
