import { equal } from "node:assert/strict";
import { median } from "./median.js";

equal(median([3, 1, 2]), 2);
equal(median([4, 1, 3, 2]), 2.5);
equal(median([10, 9, 100]), 10);
console.log("3 checks pass");
