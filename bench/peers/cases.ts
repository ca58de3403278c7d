import { deepStrictEqual } from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { median, medians } from "../measure.ts";
import { dist, execute, scratch } from "../scratch.ts";
import { modules } from "./install.ts";
import type { Result } from "./result.ts";

/** Each assertion is built into both tools. `flaw` breaks it and no other. */
const assertions = [
  { ours: { operator: "contains", expected: "order" }, type: "contains", flaw: ["order", "box"] },
  { ours: { operator: "not_contains", expected: "refund" }, type: "not-contains", flaw: ["days", "refund"] },
  { ours: { operator: { kind: "matches_regex", pattern: "#\\d+" } }, type: "regex", flaw: ["#", ""] },
  { ours: { operator: "starts_with", expected: "Your" }, type: "starts-with", flaw: ["Your", "The"] },
  {
    ours: { operator: "contains_ignore_case", expected: "TODAY" },
    type: "icontains",
    flaw: ["today", "now"],
  },
] as const;

const card = {
  apiVersion: "proviso/v1",
  kind: "Verifier",
  metadata: { name: "bench", version: "1.0.0" },
  spec: {
    inputs: { answer: { type: "json" } },
    requirements: assertions.map(({ ours }, n) => ({
      id: `r${n}`,
      statement: "It holds",
      check: { kind: "assert", path: "inputs.answer", ...ours },
    })),
  },
};

const config = {
  prompts: ["{{answer}}"],
  providers: ["echo"],
  defaultTest: {
    assert: assertions.map(({ ours, type }) => ({
      type,
      value: "expected" in ours ? ours.expected : ours.operator.pattern,
    })),
  },
  tests: "file://tests.jsonl",
};

const switchedOff = ["TELEMETRY", "UPDATE", "DEBUG_LOG", "ERROR_LOG"].map(
  (name) => `PROMPTFOO_DISABLE_${name}=1`,
);

/** promptfoo contacts its vendor even with telemetry off, so it never gets a network. proviso pays for the same wrapper. */
const offline = ["unshare", "-n", ...(process.getuid?.() === 0 ? [] : ["-r"]), "env", ...switchedOff];

const peakProbe = `process.on("exit", () => require("fs").writeFileSync("peak", String(process.resourceUsage().maxRSS)));`;

interface Tool {
  readonly command: readonly string[];
  readonly exitOnFailure: number;
  /** Whether each case passed, in the order of the file. */
  passes(stdout: string, dir: string): boolean[];
}

const proviso: Tool = {
  command: [join(dist, "cli.cjs"), "verify", "card.yaml", "--dataset", "cases.jsonl", "--json"],
  exitOnFailure: 1,
  passes: (stdout) =>
    JSON.parse(stdout).cases.map(({ verdict }: { verdict: string }) => verdict === "passed"),
};

/** Like proviso here, it calls no model, stores no history and writes one result for each case. */
const promptfoo: Tool = {
  command: [
    join(modules, ".bin/promptfoo"),
    ...[
      "eval",
      "--no-write",
      "--no-cache",
      "--no-table",
      "--no-progress-bar",
      "--no-share",
      "-o",
      "out.jsonl",
    ],
  ],
  exitOnFailure: 100,

  passes(_, dir) {
    const lines = readFileSync(join(dir, "out.jsonl"), "utf8").trim().split("\n");
    rmSync(join(dir, "out.jsonl"));

    return lines
      .map((line): { testIdx: number; success: boolean } => JSON.parse(line))
      .sort((a, b) => a.testIdx - b.testIdx)
      .map(({ success }) => success);
  },
};

export function cases(): Result[] {
  const [many, one] = [compare(2000, 3), compare(1, 7)];
  const peer = "promptfoo";

  return [
    { what: "2,000 cases x 5 assertions", unit: "ms", peer, ...many.ms, target: 20 },
    { what: "the same, peak memory", unit: "MiB", peer, ...many.peak, target: 4 },
    { what: "one case", unit: "ms", peer, ...one.ms },
  ];
}

function compare(count: number, rounds: number): Record<"ms" | "peak", Pick<Result, "ours" | "theirs">> {
  const rows = Array.from({ length: count }, (_, n) => ({ answer: answerOf(n) }));
  const expected = rows.map((_, n) => !fails(n));
  const dir = scratch({
    "card.yaml": stringify(card),
    "cases.jsonl": rows.map((row) => JSON.stringify(row)).join("\n"),
    "promptfooconfig.yaml": stringify(config),
    "tests.jsonl": rows.map((vars) => JSON.stringify({ vars })).join("\n"),
    "peak.cjs": peakProbe,
  });
  const peaks = { ours: [] as number[], theirs: [] as number[] };

  function judge(tool: Tool, peaksSoFar: number[]): number {
    const command = [...offline, process.execPath, "-r", "./peak.cjs", ...tool.command];
    const { ms, stdout } = execute(dir, command, expected.includes(false) ? tool.exitOnFailure : 0);

    deepStrictEqual(tool.passes(stdout, dir), expected);
    peaksSoFar.push(Number(readFileSync(join(dir, "peak"), "utf8")) / 1024);

    return ms;
  }

  const ms = medians(rounds, {
    ours: () => judge(proviso, peaks.ours),
    theirs: () => judge(promptfoo, peaks.theirs),
  });

  return { ms, peak: { ours: median(peaks.ours.slice(1)), theirs: median(peaks.theirs.slice(1)) } };
}

function fails(n: number): boolean {
  return n % 10 === 9;
}

/** The failing cases take turns at the assertions, so a tool that skipped one would be found out. */
function answerOf(n: number): string {
  const answer = `Your order #${n} left the warehouse today and should arrive within three working days.`;
  const flaw = fails(n) && assertions[Math.floor(n / 10) % assertions.length]?.flaw;

  return flaw ? answer.replace(flaw[0], flaw[1]) : answer;
}
