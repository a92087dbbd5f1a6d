import { useEffect, useState } from "preact/hooks";
import { errorMessage } from "../../../protocol/errors.ts";

export interface Loaded<Data> {
  data?: Data;
  problem?: string;
}

/** Loads again when an input changes. The last result stays in view meanwhile, and an overtaken one is dropped. */
export function useLoaded<Data>(load: () => Promise<Data | undefined>, inputs: unknown[]): Loaded<Data> {
  const [loaded, setLoaded] = useState<Loaded<Data>>({});
  useEffect(() => {
    let isWanted = true;
    void load().then((data) => ({ data }), (error) => ({ problem: errorMessage(error) }))
      .then((result) => isWanted && setLoaded(result));
    return () => isWanted = false;
  }, inputs);
  return loaded;
}
