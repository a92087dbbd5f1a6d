import * as fc from "fast-check";
import { cleanUpAfterEachTest } from "./place.ts";

fc.configureGlobal({ seed: 20270104 });
cleanUpAfterEachTest();
