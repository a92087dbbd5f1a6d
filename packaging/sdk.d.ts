// The package's `prepare` script emits the declarations. A global install has no compiler, and no use for them.
/// <reference lib="esnext" />
/// <reference types="bun-types" />
export * from "../dist/types/index.js";
