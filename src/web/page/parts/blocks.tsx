/** The pieces that views are laid out with. */
import type { ComponentChildren, VNode } from "preact";
import type { Loaded } from "../state/loaded.ts";
import { IconButton } from "./icon.tsx";

type Children = { children?: ComponentChildren };
export type Tone = "good" | "warn" | "bad" | "plain";

export function folderName(path: string): string {
  return path.split("/").findLast(Boolean) ?? path;
}

export function toggleSidebar(isShown?: boolean): void {
  document.body.classList.toggle("with-drawer", isShown);
}

export function Bar({ title, detail, children }: { title: string; detail?: ComponentChildren } & Children): VNode {
  return (
    <header class="bar">
      <IconButton name="menu" label="Show sessions" onClick={() => toggleSidebar()} />
      <div class="heading">
        <h1>{title}</h1>
        {detail && <span>{detail}</span>}
      </div>
      {children}
    </header>
  );
}

export function Panel({ title, aside, children }: { title: string; aside?: ComponentChildren } & Children): VNode {
  return (
    <section class="panel">
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: { title: string } & Children): VNode {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Pill({ tone, children }: { tone: Tone } & Children): VNode {
  return <span class={`pill ${tone}`}>{children}</span>;
}

export function Stats({ of }: { of: Record<string, string> }): VNode {
  return (
    <dl class="stats">
      {Object.entries(of).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Each entry is a label and the class that gives its colour. */
export function Legend({ of }: { of: [label: string, colour: string][] }): VNode {
  return <ul class="legend">{of.map(([label, colour]) => <li key={label} class={colour}>{label}</li>)}</ul>;
}

/** Columns whose heading starts with `#` hold figures. */
export function Table({ headings, rows }: { headings: string[]; rows: ComponentChildren[][] }): VNode {
  const kind = (column: number): string | undefined => headings[column]?.startsWith("#") ? "figure" : undefined;
  return (
    <div class="table">
      <table>
        <thead>
          <tr>{headings.map((text, column) => <th key={text} class={kind(column)}>{text.replace("#", "")}</th>)}</tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>{cells.map((cell, column) => <td key={column} class={kind(column)}>{cell}</td>)}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Await<Data>(
  { loaded, children }: { loaded: Loaded<Data>; children(data: Data): ComponentChildren },
): VNode {
  if (loaded.problem) return <p class="note problem" role="alert">{loaded.problem}</p>;
  return loaded.data === undefined ? <p class="note loading">Loading…</p> : <>{children(loaded.data)}</>;
}
