import assert from "node:assert/strict";
import { totalCents } from "../src/price.js";

assert.equal(totalCents(250, 2), 500);
assert.ok(totalCents(250, 10) < 2500);
console.log("Small orders pay in full, and large ones pay less.");
