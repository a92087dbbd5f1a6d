import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { ListedModel } from "../../../commands/models/list.ts";
import type { ServerReport } from "../../../extensions/mcp/report.ts";
import type { Skipped } from "../../../extensions/origin.ts";
import type { Finding } from "../../../providers/survey.ts";
import { shortCount } from "../../../render/figures.ts";
import { Await, Bar, folderName, Panel, Pill, Table, type Tone } from "../parts/blocks.tsx";
import { invitation } from "../state/admission.ts";
import { command } from "../state/api.ts";
import { directory } from "../state/directory.ts";
import { useLoaded } from "../state/loaded.ts";

type Profile = Omit<Finding, "models"> & { models: string[]; current: boolean };

interface Skills {
  skills: { name: string; description: string; source: string; tokens: number; remarks: string[] }[];
  skipped: Skipped[];
}

const TONES: Record<string, Tone> = {
  ok: "good",
  ready: "good",
  loaded: "good",
  connected: "good",
  "needs-auth": "warn",
  untrusted: "warn",
  skipped: "warn",
  "bad key": "bad",
  down: "bad",
  invalid: "bad",
  failed: "bad",
};

/** What sessions in a folder can use, and whether it works. */
export function Setup(): VNode {
  const [cwd, setCwd] = useState(invitation().cwd);
  const [checks, setChecks] = useState(0);
  const folders = [...new Set([invitation().cwd, ...directory.folders])];
  return (
    <>
      <Bar title="Setup">
        <select aria-label="Project" value={cwd} onChange={(event) => setCwd(event.currentTarget.value)}>
          {folders.map((folder) => <option key={folder} value={folder}>{folderName(folder)}</option>)}
        </select>
        <button type="button" onClick={() => setChecks(checks + 1)}>Check again</button>
      </Bar>
      <div class="scroller">
        <div class="sheet setup" key={`${checks} ${cwd}`}>
          <Listing<Profile[]>
            title="Providers and profiles"
            group="profiles"
            cwd={cwd}
            headings={["Name", "Address", "#Models", "#Health"]}
            rowsOf={(profiles) =>
              profiles.map(({ name, current, problem, address, models, health }) => [
                named(name, problem, current),
                address,
                models.length,
                healthPill(health),
              ])}
          />
          <Listing<ListedModel[]>
            title="Models"
            group="models"
            cwd={cwd}
            headings={["Model", "Abilities", "#Window", "#$ per million in, out", "#Health"]}
            rowsOf={(models) =>
              models.map(({ id, current, tools, vision, local, window, price, health }) => [
                named(id, undefined, current),
                [tools && "tools", vision && "vision", local && "local"].filter(Boolean).join(", "),
                shortCount(window),
                !price ? "unknown" : price.input + price.output === 0 ? "free" : `${price.input}, ${price.output}`,
                healthPill(health),
              ])}
          />
          <Listing<ServerReport[]>
            title="MCP servers"
            group="mcp"
            cwd={cwd}
            headings={["Server", "Transport", "#Tools", "#Tokens", "#Health"]}
            rowsOf={(servers) =>
              servers.map(({ name, problem, source, transport, tools, tokens, status }) => [
                named(name, problem ?? source),
                transport,
                tools.length,
                shortCount(tokens),
                healthPill(status),
              ])}
          />
          <Listing<Skills>
            title="Skills"
            group="skills"
            cwd={cwd}
            headings={["Skill", "Source", "#Tokens", "#Health"]}
            rowsOf={({ skills, skipped }) => [
              ...skipped.map((
                { name, file, reason },
              ) => [named(name, `${reason} (${file})`), "", "", healthPill("skipped")]),
              ...skills.map(({ name, description, remarks, source, tokens }) => [
                named(name, [description, ...remarks].join(" · ")),
                source,
                tokens,
                healthPill("ready"),
              ]),
            ]}
          />
        </div>
      </div>
    </>
  );
}

interface ListingProps<Data> {
  title: string;
  /** The group of commands whose `list` gives the data. */
  group: string;
  cwd: string;
  headings: string[];
  rowsOf(data: Data): ComponentChildren[][];
}

function Listing<Data>({ title, group, cwd, headings, rowsOf }: ListingProps<Data>): VNode {
  const listed = useLoaded(() => command<Data>([group, "list"], { cwd }), []);
  return (
    <Panel title={title}>
      <Await loaded={listed}>
        {({ data, text }) => {
          const rows = rowsOf(data);
          return rows.length > 0 ? <Table headings={headings} rows={rows} /> : <p class="note">{text}</p>;
        }}
      </Await>
    </Panel>
  );
}

function named(name: string, detail?: string, isDefault?: boolean): VNode {
  return (
    <>
      <b>{name}</b> {isDefault && <Pill tone="plain">default</Pill>}
      {detail && <small>{detail}</small>}
    </>
  );
}

function healthPill(health: string): VNode {
  return <Pill tone={TONES[health] ?? "plain"}>{health}</Pill>;
}
