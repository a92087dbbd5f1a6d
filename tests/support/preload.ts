import { afterEach } from "bun:test";
import * as fc from "fast-check";
import { cleanUp } from "./place.ts";

fc.configureGlobal({ seed: 20270104 });
afterEach(cleanUp);
