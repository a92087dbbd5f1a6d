import { useLayoutEffect, useReducer } from "preact/hooks";

/** State that is changed in place. Its watchers hear of it at most once a frame, however fast events come. */
export class Watched {
  readonly #watchers = new Set<() => void>();
  #isDue = false;

  watch(watcher: () => void): () => void {
    this.#watchers.add(watcher);
    return () => void this.#watchers.delete(watcher);
  }

  changed(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      for (const watcher of this.#watchers) watcher();
    });
  }
}

export function useWatched(source: Watched): void {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  useLayoutEffect(() => source.watch(redraw), [source]);
}
