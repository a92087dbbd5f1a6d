import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { decorate } from "./decorate.ts";

/** The only place where the page sets HTML. Give it nothing but what a function of src/render/ returned. */
export function Rendered({ html, class: name = "", path }: { html: string; class?: string; path?: string }): VNode {
  const element = useRef<HTMLDivElement>(null);
  const drawn = useRef<string[]>([]);
  useLayoutEffect(() => {
    const root = element.current;
    if (!root) return;
    // A reply grows at its end. The blocks before that stay, with their colours and the user's selection.
    const blocks = [...Object.assign(document.createElement("template"), { innerHTML: html }).content.children];
    const sources = blocks.map((block) => block.outerHTML);
    let kept = 0;
    while (kept < sources.length && sources[kept] === drawn.current[kept]) kept++;
    drawn.current = sources;
    for (const stale of [...root.children].slice(kept)) stale.remove();
    const fresh = document.createDocumentFragment();
    for (const block of blocks.slice(kept)) fresh.append(block);
    decorate(fresh, path);
    root.append(fresh);
  }, [html]);
  return <div class={`rendered ${name}`} ref={element} />;
}
