import { median } from "../src/median.mjs";

const found = median([9, 1, 5]);

if (found !== 5) {
  console.error(`odd length: expected 5, got ${found}`);
  process.exit(1);
}
