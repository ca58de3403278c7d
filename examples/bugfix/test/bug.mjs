import { median } from "../src/median.mjs";

const found = median([4, 1, 3, 2]);

if (found !== 2.5) {
  console.error(`even length: expected 2.5, got ${found}`);
  process.exit(1);
}
