// A scripted agent, so that the example runs offline. Its first fix breaks lists of odd length,
// and it mends that only once the failing test's output is in its prompt. Its cost is made up.
import { readFileSync, writeFileSync } from "node:fs";

const told = readFileSync(0, "utf8").includes("odd length");

const mean = "(sorted[middle - 1] + sorted[middle]) / 2";
const fix = told ? `sorted.length % 2 === 1 ? sorted[middle] : ${mean}` : mean;
const source = readFileSync("src/median.mjs", "utf8");

writeFileSync("src/median.mjs", source.replace(/return .*;/, `return ${fix};`));
writeFileSync(process.env.PROVISO_USAGE, '{"cost": "0.04", "input_tokens": 900, "output_tokens": 120}');

console.log(told ? "Averaged the middle pair for even lengths only." : "Averaged the middle pair.");
