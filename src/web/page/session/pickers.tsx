/** The session's settings, below the message box. */
import type { VNode } from "preact";
import type { ListedModel } from "../../../commands/models/list.ts";
import { PERMISSION_MODES, toPermissionMode } from "../../../protocol/permission.ts";
import { dollars, shortCount } from "../../../render/figures.ts";
import { MODE_SUMMARIES } from "../../../render/modes.ts";
import { percent } from "../parts/plot.tsx";
import { command } from "../state/api.ts";
import type { Feed } from "../state/feed.ts";
import { useLoaded } from "../state/loaded.ts";
import { sessionLink } from "../state/route.ts";
import { attempt } from "../state/toasts.ts";

interface PickerProps {
  label: string;
  value: string;
  options: [value: string, text: string][];
  onPick(value: string): Promise<void>;
}

/** The browser's own list, under a short label. */
function Picker({ label, value, options, onPick }: PickerProps): VNode {
  function pick(select: HTMLSelectElement): void {
    const picked = select.value;
    // It changes when the session says so.
    select.value = value;
    void attempt(() => onPick(picked));
  }
  return (
    <label class="picker" data-value={value}>
      <span>{value}</span>
      <select aria-label={label} value={value} onChange={(event) => pick(event.currentTarget)}>
        {options.map(([option, text]) => <option key={option} value={option}>{text}</option>)}
      </select>
    </label>
  );
}

export function ModelPicker({ feed }: { feed: Feed }): VNode {
  const { cwd, info, transcript } = feed;
  const model = info?.model ?? transcript.state.setup?.model ?? "";
  const { data } = useLoaded(() => command<ListedModel[]>(["models", "list"], { cwd }), [cwd]);
  const ids = new Set([model, ...data?.data.map(({ id }) => id) ?? []]);
  const options = [...ids].map((id): [string, string] => [id, id]);
  return (
    <Picker
      label="Model"
      value={model}
      options={options}
      onPick={(model) => feed.send({ type: "configure", model })}
    />
  );
}

/** Only an open session has a mode. */
export function ModePicker({ feed }: { feed: Feed }): VNode | null {
  if (!feed.info) return null;
  return (
    <Picker
      label="Mode"
      value={feed.info.mode}
      options={PERMISSION_MODES.map((mode) => [mode, `${mode}: ${MODE_SUMMARIES[mode]}`])}
      onPick={(name) => feed.send({ type: "configure", mode: toPermissionMode(name) })}
    />
  );
}

export function Gauge({ feed }: { feed: Feed }): VNode {
  const { contextTokens, costUsd } = feed.view;
  const window = (feed.info ?? feed.transcript.state.setup)?.window;
  if (!window || contextTokens === 0) return <span class="gauge" />;
  const used = Math.min(1, contextTokens / window);
  return (
    <a class="gauge" href={sessionLink(feed.id, "insights")} aria-label="Context and cost">
      <i style={{ "--used": percent(used) }} />
      <span>{Math.round(used * 100)}% of {shortCount(window)}{costUsd > 0 && ` · ${dollars(costUsd, true)}`}</span>
    </a>
  );
}
