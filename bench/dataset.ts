import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { type Comparison, medians } from "./measure.ts";
import { dist, execute, nodeStartUp, proviso, scratch } from "./scratch.ts";

const checks = [
  { path: "inputs.answer", operator: "contains", expected: "order" },
  { path: "inputs.answer", operator: "not_contains", expected: "guaranteed refund" },
  { path: "inputs.answer", operator: { kind: "matches_regex", pattern: "#\\d+" } },
  { path: "inputs.score", operator: { kind: "in_range", min: 0, max: 1, inclusive: true } },
  { path: "inputs.tier", operator: "in", expected: ["free", "paid"] },
];

const card = {
  apiVersion: "proviso/v1",
  kind: "Verifier",
  metadata: { name: "bench", version: "1.0.0" },
  spec: {
    inputs: {
      answer: { type: "json" },
      score: { type: "json", schema: { type: "number" } },
      tier: { type: "json" },
    },
    requirements: checks.map((check, n) => ({
      id: `r${n}`,
      statement: "It holds",
      check: { kind: "assert", ...check },
    })),
  },
};

/** Loaded before the command, to note the most memory that its process held. */
const peakProbe = `process.on("exit", () => require("fs").writeFileSync("peak", String(process.resourceUsage().maxRSS)));`;

/** One case in ten fails. */
function rows(count: number): { answer: string; score: number; tier: string }[] {
  return Array.from({ length: count }, (_, n) => ({
    answer: `Your order #${n} left the warehouse today and should arrive within three working days.`,
    score: n % 10 === 0 ? 1.5 : 0.5,
    tier: "paid",
  }));
}

export function dataset(): Comparison[] {
  const lines = (count: number): string =>
    rows(count)
      .map((row) => JSON.stringify(row))
      .join("\n");
  const dir = scratch({
    "card.yaml": stringify(card),
    "peak.cjs": peakProbe,
    "few.jsonl": lines(2000),
    "many.jsonl": lines(20_000),
    "few.csv": ["answer,score,tier", ...rows(2000).map((row) => Object.values(row).join(","))].join("\n"),
  });

  const args = (file: string): string[] => ["verify", "card.yaml", "--dataset", file, "--json"];

  function peakMebibytes(file: string): number {
    execute(dir, [process.execPath, "-r", "./peak.cjs", join(dist, "cli.cjs"), ...args(file)], 1);

    return Number(readFileSync(join(dir, "peak"), "utf8")) / 1024;
  }

  const times = medians(7, {
    jsonl: () => proviso(dir, args("few.jsonl"), 1),
    csv: () => proviso(dir, args("few.csv"), 1),
    node: nodeStartUp,
  });
  const peaks = medians(3, {
    few: () => peakMebibytes("few.jsonl"),
    many: () => peakMebibytes("many.jsonl"),
  });
  const startUp = { baseline: "node -e 0", baselineMs: times.node };

  return [
    { what: "verify, 2,000 cases in JSON Lines", ms: times.jsonl, ...startUp },
    { what: "verify, 2,000 cases in CSV", ms: times.csv, ...startUp },
    { what: "verify, MiB for 2,000 cases", ms: peaks.few, baseline: "120 MiB", baselineMs: 120, limit: 1 },
    {
      what: "verify, MiB for 20,000 cases",
      ms: peaks.many,
      baseline: "MiB for 2,000",
      baselineMs: peaks.few,
      limit: 1.25,
    },
  ];
}
