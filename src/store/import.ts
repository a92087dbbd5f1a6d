import { NewerFormat } from "../platform/newer-format.ts";
import { errorMessage, UsageError } from "../protocol/errors.ts";
import { LOG_VERSION, type LoggedEvent } from "../protocol/event.ts";
import { EVENTS_END, EVENTS_START } from "./export.ts";
import { isEvent, parseEvent } from "./parse-event.ts";

/** The events of a JSON export, or of a log's own file. The first is the header. */
export async function* eventsFrom(
  lines: AsyncIterable<string> | Iterable<string>,
  source: string,
): AsyncGenerator<LoggedEvent> {
  let count = 0;
  for await (const value of valuesIn(lines, source)) {
    if (count++ === 0) {
      refuseNewer(value, source);
      if (Object(value).type !== "session") throw noSession(source);
    }
    if (!isEvent(value)) throw new UsageError(`Event ${count} of ${source} is damaged.`);
    yield value;
  }
  if (count === 0) throw noSession(source);
}

/** As sharpclaw writes them, both have an event to a line. An export that was laid out anew is read whole. */
async function* valuesIn(lines: AsyncIterable<string> | Iterable<string>, source: string): AsyncGenerator<unknown> {
  const parse = (json: string): unknown => {
    try {
      return JSON.parse(json);
    } catch (error) {
      throw new UsageError(`${source} is not a session in JSON: ${errorMessage(error)}`);
    }
  };
  const frame: string[] = [];
  let isByLine: boolean | undefined;
  for await (const untrimmed of lines) {
    const line = untrimmed.trim();
    if (!line) continue;
    if (isByLine === undefined && line.endsWith(EVENTS_START)) {
      refuseNewer(parse(line + EVENTS_END), source);
      isByLine = true;
      frame.push(line);
    } else if ((isByLine ??= parseEvent(line) !== undefined) && line !== EVENTS_END) {
      yield parse(line.replace(/,$/, ""));
    } else frame.push(line);
  }
  if (frame.length === 0) return;
  const whole = Object(parse(frame.join("\n")));
  refuseNewer(whole, source);
  if (Array.isArray(whole.events)) yield* whole.events;
}

function refuseNewer(value: unknown, source: string): void {
  if (Object(value).version > LOG_VERSION) throw new NewerFormat(source);
}

function noSession(source: string): UsageError {
  return new UsageError(`${source} holds no session. Make one with: sharpclaw sessions export --format json`);
}
